package io.flinkgpu.runtime.memory.pool;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.ColumnCache;
import io.flinkgpu.runtime.memory.ColumnCache.Part;
import io.flinkgpu.runtime.memory.Reservation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Holds the entries of one engine's {@link ColumnCache}, and drops the least recently used first.
 * Thread-safe.
 *
 * <p>A job makes no room by dropping what it has used itself. Otherwise a table that is larger than
 * the cache would push out its own start on every scan, and never be found.
 *
 * <p>The limit applies to <em>lasting</em> entries, which serve any job. A part that does not fit
 * in it, and that several scans of its job read, becomes an entry of that job alone. Such an entry
 * goes when the last of those scans has read it, or else when the job ends.
 *
 * <p>Entries are copied on their way in and out. No task thus holds on to their memory, and
 * dropping one really frees it. Integers are kept {@link Engine#narrow narrow}, so that more fit,
 * unless the limit is 0: few columns are then kept, and for one or two reads.
 */
@Internal
public final class CacheStore {
    /** The cache grows only while the engine is less full than this, so that work finds room. */
    private static final double FULLEST = 0.75;

    private final Engine engine;
    private final long limitBytes;

    /** The least recently used comes first. It guards all that is written in this class. */
    private final Map<Object, Entry> entries = new LinkedHashMap<>();

    /** The keys of the parts that some task is decoding. */
    private final Set<Object> claimed = new HashSet<>();

    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong lastingBytes = new AtomicLong();
    private final AtomicLong hits = new AtomicLong();
    private final AtomicLong misses = new AtomicLong();

    /** The key of an entry that is not lasting. */
    private record JobKey(JobID job, Object part) {}

    private static final class Entry {
        final Object key;
        final Batch rows;

        /** That of the column before it was narrowed. */
        final LogicalType type;

        final long bytes;
        JobID lastUser;

        /** How many scans of its job have yet to read it. */
        int readers;

        Entry(Object key, Batch rows, LogicalType type, long bytes, JobID user, int readers) {
            this.key = key;
            this.rows = rows;
            this.type = type;
            this.bytes = bytes;
            this.lastUser = user;
            this.readers = readers;
        }

        boolean isLasting() {
            return !(key instanceof JobKey);
        }
    }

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
            public boolean keeps(int scans) {
                return limitBytes > 0 || scans > 1;
            }

            @Override
            public boolean contains(Part part) {
                return touch(part, job) != null;
            }

            @Override
            public Reservation claim(List<Part> parts, Runnable beforeWaiting) {
                return claimMissing(parts, job, beforeWaiting);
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

    /** Drops what was kept for the scans of a job that has ended. */
    public void release(JobID job) {
        drop(Long.MAX_VALUE, entry -> !entry.isLasting() && entry.lastUser.equals(job), null);
    }

    /** Drops entries until so many bytes are freed or none is left, and says if it dropped any. */
    boolean drop(long goal) {
        return drop(goal, entry -> true, null) > 0;
    }

    private long drop(long goal, Predicate<Entry> among, @Nullable JobID spared) {
        long freed = 0;
        synchronized (entries) {
            for (Iterator<Entry> oldest = entries.values().iterator();
                    freed < goal && oldest.hasNext(); ) {
                Entry entry = oldest.next();
                if (entry.lastUser.equals(spared)) {
                    break;
                }
                if (among.test(entry)) {
                    oldest.remove();
                    freed += entry.bytes;
                    free(entry);
                }
            }
        }
        return freed;
    }

    private void free(Entry removed) {
        count(removed, -removed.bytes);
        removed.rows.close();
    }

    private void count(Entry entry, long change) {
        bytes.addAndGet(change);
        if (entry.isLasting()) {
            lastingBytes.addAndGet(change);
        }
    }

    /** Finds the entry of a part, and marks it as just used. */
    private @Nullable Entry touch(Part part, JobID job) {
        synchronized (entries) {
            Entry entry = entries.remove(new JobKey(job, part.key()));
            if (entry == null) {
                entry = entries.remove(part.key());
            }
            if (entry != null) {
                entry.lastUser = job;
                entries.put(entry.key, entry);
            }
            return entry;
        }
    }

    /** It takes all keys at once, so a task that waits holds none. */
    private Reservation claimMissing(List<Part> parts, JobID job, Runnable beforeWaiting) {
        synchronized (entries) {
            Set<Object> missing = missingKeys(parts, job);
            while (missing.stream().anyMatch(claimed::contains)) {
                beforeWaiting.run();
                try {
                    entries.wait();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new FlinkRuntimeException(
                            "Interrupted while another task decoded the same columns", e);
                }
                missing = missingKeys(parts, job);
            }
            Set<Object> own = missing;
            claimed.addAll(own);
            return () -> {
                synchronized (entries) {
                    own.forEach(claimed::remove);
                    own.clear();
                    entries.notifyAll();
                }
            };
        }
    }

    /** A job waits for another only if it can use what that one decodes. */
    private Set<Object> missingKeys(List<Part> parts, JobID job) {
        return parts.stream()
                .filter(part -> touch(part, job) == null)
                .map(part -> limitBytes > 0 ? part.key() : new JobKey(job, part.key()))
                .collect(Collectors.toCollection(HashSet::new));
    }

    private @Nullable Column copyOut(List<Part> parts, JobID job) {
        try (Scope scope = new Scope()) {
            List<Entry> read = new ArrayList<>();
            List<Batch> found = new ArrayList<>();
            synchronized (entries) {
                for (Part part : parts) {
                    Entry entry = touch(part, job);
                    if (entry == null) {
                        return null;
                    }
                    read.add(entry);
                    found.add(scope.own(entry.rows.retain()));
                }
            }
            Column copy;
            try {
                copy = scope.own(join(found, read.get(0).type));
            } finally {
                // Another thread may free the entries as soon as this one lets go of them.
                engine.synchronize();
            }
            hits.addAndGet(parts.size());
            read.forEach(this::countReader);
            return copy.retain();
        }
    }

    /** A new column of the parts, which may have been narrowed to different widths. */
    private Column join(List<Batch> parts, LogicalType type) {
        LogicalType widest =
                parts.stream()
                        .map(part -> part.column(0).type())
                        .max(Comparator.comparingInt(stored -> PhysicalType.of(stored).width()))
                        .orElseThrow();
        try (Scope scope = new Scope()) {
            List<Batch> alike = new ArrayList<>();
            for (Batch part : parts) {
                alike.add(scope.own(Batch.of(engine.widen(part.column(0), widest))));
            }
            Batch joined =
                    scope.own(
                            alike.size() == 1
                                    ? engine.slice(alike.get(0), 0, alike.get(0).rowCount())
                                    : engine.concatenate(alike));
            return engine.widen(joined.column(0), type);
        }
    }

    private void countReader(Entry entry) {
        synchronized (entries) {
            if (!entry.isLasting() && --entry.readers == 0 && entries.remove(entry.key, entry)) {
                free(entry);
            }
        }
    }

    /** It waits for the engine once, and only then lets other threads see the copies. */
    private void copyIn(List<Part> parts, Column column, JobID job) {
        double rowBytes = (double) column.byteSize() / column.rowCount();
        try (Scope scope = new Scope()) {
            // Narrowing takes time, which is wasted if no part finds room.
            Supplier<Batch> whole =
                    Caches.memoize(
                            () ->
                                    scope.own(
                                            Batch.of(
                                                    limitBytes > 0
                                                            ? engine.narrow(column)
                                                            : column.retain())));
            Map<Part, Batch> copies = new LinkedHashMap<>();
            long copiedBytes = 0;
            int from = 0;
            for (Part part : parts) {
                long wanted = (long) (rowBytes * part.rows());
                if (touch(part, job) == null
                        && (makeRoomInLimit(copiedBytes + wanted, job) || part.scans() > 1)
                        && makeRoomInEngine(wanted, job)) {
                    Batch copy = scope.own(engine.slice(whole.get(), from, from + part.rows()));
                    copies.put(part, copy);
                    copiedBytes += copy.byteSize();
                }
                from += part.rows();
            }
            if (!copies.isEmpty()) {
                engine.synchronize();
                copies.forEach((part, copy) -> add(part, copy, column.type(), job));
            }
        } catch (RuntimeException | Error e) {
            if (!engine.isOutOfMemory(e)) {
                throw e;
            }
        }
    }

    private boolean makeRoomInLimit(long wanted, JobID job) {
        long held = lastingBytes.get();
        return dropOthers(wanted - (limitBytes - held), held, Entry::isLasting, job);
    }

    private boolean makeRoomInEngine(long wanted, JobID job) {
        long room = (long) (engine.capacityBytes() * FULLEST) - engine.allocatedBytes();
        return dropOthers(wanted - room, bytes(), entry -> true, job);
    }

    private boolean dropOthers(long lacking, long held, Predicate<Entry> among, JobID job) {
        return lacking <= 0 || (lacking <= held && drop(lacking, among, job) >= lacking);
    }

    private void add(Part part, Batch copy, LogicalType type, JobID job) {
        // Empty entries count too, so that dropping is always seen to make progress.
        long size = Math.max(1, copy.byteSize());
        synchronized (entries) {
            boolean lasting = size <= limitBytes - lastingBytes.get();
            if ((lasting || part.scans() > 1) && touch(part, job) == null) {
                Object key = lasting ? part.key() : new JobKey(job, part.key());
                Entry entry = new Entry(key, copy.retain(), type, size, job, part.scans() - 1);
                entries.put(key, entry);
                count(entry, size);
            }
        }
    }
}
