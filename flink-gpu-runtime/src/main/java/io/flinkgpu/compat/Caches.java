package io.flinkgpu.compat;

import java.time.Duration;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import java.util.function.ToIntBiFunction;
import org.apache.flink.annotation.Internal;
import org.apache.flink.shaded.guava33.com.google.common.base.Suppliers;
import org.apache.flink.shaded.guava33.com.google.common.cache.CacheBuilder;

/**
 * Makes thread-safe caches with Flink's shaded Guava, whose package name changes with its version.
 * A full cache drops the entries that were used least recently.
 */
@Internal
public final class Caches {
    private Caches() {}

    /** A cache of at most so many entries. */
    public static <K, V> ConcurrentMap<K, V> bounded(int maxEntries) {
        return CacheBuilder.newBuilder().maximumSize(maxEntries).<K, V>build().asMap();
    }

    /** The same, but it also drops entries that have not been used for some time. */
    public static <K, V> ConcurrentMap<K, V> bounded(int maxEntries, Duration maxIdleTime) {
        return CacheBuilder.newBuilder()
                .maximumSize(maxEntries)
                .expireAfterAccess(maxIdleTime)
                .<K, V>build()
                .asMap();
    }

    /** A cache whose entries together weigh at most so much. One entry may take all of it. */
    public static <K, V> ConcurrentMap<K, V> weighted(
            long maxWeight, ToIntBiFunction<K, V> weight) {
        return CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumWeight(maxWeight)
                .<K, V>weigher(weight::applyAsInt)
                .build()
                .asMap();
    }

    /** A map that keeps an entry only while something else refers to its value. */
    public static <K, V> ConcurrentMap<K, V> withWeakValues() {
        return CacheBuilder.newBuilder().weakValues().<K, V>build().asMap();
    }

    /** A map that keeps an entry only while something else refers to that very key. */
    public static <K, V> ConcurrentMap<K, V> withWeakKeys() {
        return CacheBuilder.newBuilder().weakKeys().<K, V>build().asMap();
    }

    /** A supplier that computes its value once, when it is first asked. */
    public static <T> Supplier<T> memoize(Supplier<T> value) {
        return Suppliers.memoize(value::get);
    }
}
