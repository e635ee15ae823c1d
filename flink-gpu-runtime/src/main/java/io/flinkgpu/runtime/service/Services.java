package io.flinkgpu.runtime.service;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Owns shared objects, one of each class. Each is created when it is first asked for, and closed
 * together with this registry if it is {@link AutoCloseable}. Thread-safe.
 *
 * <p>Each TaskManager has a registry, which is closed when it stops; a step finds it through {@code
 * StepContext.services()}. Prefer that one. {@link #ofProcess} is for what belongs to the JVM.
 */
@Internal
public final class Services implements AutoCloseable {
    /** The root of the plugin's shared state. No other class keeps any in a static field. */
    private static final Services PROCESS = new Services();

    private final Map<Class<?>, Object> instances = new ConcurrentHashMap<>();

    /** One lock for each class, so that a slow start, such as the GPU's, holds up no other. */
    private final Map<Class<?>, Object> locks = new ConcurrentHashMap<>();

    private final Deque<AutoCloseable> newestFirst = new ArrayDeque<>();
    private boolean closed;

    /**
     * The registry that lasts as long as the JVM. It is for what a process can have only once, such
     * as the GPU's memory pool, and for what a client or JobManager uses too.
     */
    public static Services ofProcess() {
        return PROCESS;
    }

    /**
     * Returns the object of this class, and creates it first if there is none. If creating it
     * fails, the next call tries again.
     *
     * @throws IllegalStateException if it would have to be created after this registry was closed
     */
    public <T> T get(Class<T> type, Supplier<? extends T> create) {
        Object known = instances.get(type);
        if (known != null) {
            return type.cast(known);
        }
        synchronized (locks.computeIfAbsent(type, unused -> new Object())) {
            return find(type).orElseGet(() -> adopt(type, create.get()));
        }
    }

    /** Returns the object of this class if it has been created. */
    public <T> Optional<T> find(Class<T> type) {
        return Optional.ofNullable(type.cast(instances.get(type)));
    }

    private <T> T adopt(Class<T> type, T service) {
        synchronized (this) {
            if (service instanceof AutoCloseable closeable) {
                newestFirst.push(closeable);
            }
            if (!closed) {
                instances.put(type, service);
                return service;
            }
        }
        close();
        throw new IllegalStateException("The TaskManager is shutting down");
    }

    /** Closes the objects in reverse order of creation, so each may still use the earlier ones. */
    @Override
    public void close() {
        List<AutoCloseable> owned;
        synchronized (this) {
            closed = true;
            owned = List.copyOf(newestFirst);
            newestFirst.clear();
        }
        // Outside the lock, since closing may wait for threads that are asking for a service.
        ThrowingRunnable.unchecked(() -> IOUtils.closeAll(owned)).run();
    }
}
