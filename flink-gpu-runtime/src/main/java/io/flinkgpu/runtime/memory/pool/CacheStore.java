package io.flinkgpu.runtime.memory.pool;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.ColumnCache;
import io.flinkgpu.runtime.memory.ColumnCache.Part;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;

/**
 * Holds the entries of one engine's {@link ColumnCache}, and drops the least recently used first.
 * Thread-safe.
 *
 * <p>A job makes no room by dropping what it has used itself. Otherwise a table that is larger than
 * the cache would push out its own start on every scan, and never be found.
 *
 * <p>Entries are copied on their way in and out. No task thus holds on to their memory, and
 * dropping one really frees it.
 */
@Internal
public final class CacheStore {
    /** The cache grows only while the engine is less full than this, so that work finds room. */
    private static final double FULLEST = 0.75;

    private final Engine engine;
    private final long limitBytes;

    /** The least recently used comes first. It guards itself and the writing of {@link #bytes}. */
    private final Map<Object, Entry> entries = new LinkedHashMap<>();

    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong hits = new AtomicLong();
    private final AtomicLong misses = new AtomicLong();

    private record Entry(Batch rows, long bytes, JobID lastUser) {}

    CacheStore(Engine engine, long limitBytes) {
        this.engine = engine;
        this.limitBytes = limitBytes;
    }

    public long bytes() {
        return bytes.get();
    }

    /** How many parts have been read from the cache. */
    public long hits() {
        return hits.get();
    }

    /** How many parts have been decoded and offered to it. */
    public long misses() {
        return misses.get();
    }

    ColumnCache of(JobID job) {
        return new ColumnCache() {
            @Override
            public boolean isOn() {
                return limitBytes > 0;
            }

            @Override
            public boolean contains(List<Part> parts) {
                return touch(parts, job);
            }

            @Override
            public @Nullable Column read(List<Part> parts) {
                return copyOut(parts, job);
            }

            @Override
            public void offer(List<Part> parts, Column column) {
                misses.addAndGet(parts.size());
                copyIn(parts, column, job);
            }
        };
    }

    public void clear() {
        drop(Long.MAX_VALUE);
    }

    /** Drops entries until so many bytes are freed or none is left, and says if it dropped any. */
    boolean drop(long goal) {
        return drop(goal, null) > 0;
    }

    private long drop(long goal, @Nullable JobID spared) {
        long freed = 0;
        synchronized (entries) {
            for (Iterator<Entry> oldest = entries.values().iterator();
                    freed < goal && oldest.hasNext(); ) {
                Entry entry = oldest.next();
                if (entry.lastUser().equals(spared)) {
                    break;
                }
                oldest.remove();
                bytes.addAndGet(-entry.bytes());
                freed += entry.bytes();
                entry.rows().close();
            }
        }
        return freed;
    }

    /** Marks the parts as just used, and says whether all are there. */
    private boolean touch(List<Part> parts, JobID job) {
        boolean all = true;
        synchronized (entries) {
            for (Part part : parts) {
                Entry entry = entries.remove(part.key());
                if (entry == null) {
                    all = false;
                } else {
                    entries.put(part.key(), new Entry(entry.rows(), entry.bytes(), job));
                }
            }
        }
        return all;
    }

    private @Nullable Column copyOut(List<Part> parts, JobID job) {
        try (Scope scope = new Scope()) {
            List<Batch> found = new ArrayList<>();
            synchronized (entries) {
                for (Part part : parts) {
                    Entry entry = entries.get(part.key());
                    if (entry == null) {
                        return null;
                    }
                    found.add(scope.own(entry.rows().retain()));
                }
                touch(parts, job);
            }
            Batch copy;
            try {
                copy =
                        scope.own(
                                found.size() == 1
                                        ? engine.slice(found.get(0), 0, found.get(0).rowCount())
                                        : engine.concatenate(found));
            } finally {
                // Another thread may free the entries as soon as this one lets go of them.
                engine.synchronize();
            }
            hits.addAndGet(parts.size());
            return copy.column(0).retain();
        }
    }

    private void copyIn(List<Part> parts, Column column, JobID job) {
        double rowBytes = (double) column.byteSize() / column.rowCount();
        try (Batch whole = Batch.of(column.retain())) {
            int from = 0;
            for (Part part : parts) {
                if (!touch(List.of(part), job) && makeRoom((long) (rowBytes * part.rows()), job)) {
                    add(part.key(), whole, from, from + part.rows(), job);
                }
                from += part.rows();
            }
        } catch (RuntimeException | Error e) {
            if (!engine.isOutOfMemory(e)) {
                throw e;
            }
        }
    }

    private boolean makeRoom(long wanted, JobID job) {
        long room =
                Math.min(
                        limitBytes - bytes(),
                        (long) (engine.capacityBytes() * FULLEST) - engine.allocatedBytes());
        long lacking = wanted - room;
        return lacking <= 0 || (lacking <= bytes() && drop(lacking, job) >= lacking);
    }

    private void add(Object key, Batch whole, int from, int to, JobID job) {
        try (Batch copy = engine.slice(whole, from, to)) {
            // Empty entries count too, so that dropping is always seen to make progress.
            long size = Math.max(1, copy.byteSize());
            engine.synchronize();
            synchronized (entries) {
                if (bytes() + size <= limitBytes && !entries.containsKey(key)) {
                    entries.put(key, new Entry(copy.retain(), size, job));
                    bytes.addAndGet(size);
                }
            }
        }
    }
}
