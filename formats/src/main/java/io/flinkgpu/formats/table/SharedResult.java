package io.flinkgpu.formats.table;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.runtime.service.Services;
import java.io.Serializable;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Lets several scans of one job list a table once, although the JobManager starts them at different
 * times. Each scan has its own object of this class.
 */
@Internal
public final class SharedResult<T> implements Serializable {
    private static final long serialVersionUID = 1L;

    /** An entry lasts while a job holds a scan that has used it. */
    private static final class Results {
        final ConcurrentMap<UUID, Result> byGroup = Caches.withWeakValues();
    }

    private static final class Result {
        final Set<UUID> scans = ConcurrentHashMap.newKeySet();
        private @Nullable Object value;

        synchronized Object value(Supplier<?> listing) {
            if (value == null) {
                value = listing.get();
            }
            return value;
        }
    }

    private final UUID group;
    private final UUID scan = UUID.randomUUID();

    @SuppressWarnings("unused") // It keeps the entry alive.
    private transient @Nullable Result used;

    /**
     * @param group the same for the scans that share the result
     */
    public SharedResult(UUID group) {
        this.group = group;
    }

    /** A scan that asks again belongs to a new run of its job, which gets a new result. */
    @SuppressWarnings("unchecked") // The scans of a group are copies of one.
    public T get(Supplier<T> listing) {
        Results results = Services.ofProcess().get(Results.class, Results::new);
        Result result =
                results.byGroup.compute(
                        group,
                        (key, known) ->
                                known == null || known.scans.contains(scan) ? new Result() : known);
        result.scans.add(scan);
        used = result;
        return (T) result.value(listing);
    }
}
