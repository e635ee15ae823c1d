package io.flinkgpu.runtime.memory.pool;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.CompositeBytes;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryTotals;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.SpillableBatch.Lease;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.memory.spill.PackedBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link SpillableBatch}: it moves a batch between engine memory and its spilled form,
 * on behalf of one or more handles. It may have both forms at once, if the spilled one is a file,
 * so that spilling again costs nothing.
 *
 * <p>Its lock is held while it moves. Moving never waits for a permit, a task or another batch.
 */
final class ManagedBatch {
    /** A batch above this fraction of the host cap moves a column at a time. */
    private static final int WHOLE_COPIES_IN_CAP = 8;

    private final JobMemory job;
    private final List<LogicalType> types;
    private final int rowCount;
    private final long byteSize;
    private final long hostByteSize;

    private @Nullable Batch resident;
    private @Nullable PackedBatch packed;
    private int handles;
    private int leases;

    private ManagedBatch(
            JobMemory job,
            List<LogicalType> types,
            int rowCount,
            long byteSize,
            long hostByteSize) {
        this.job = job;
        this.types = types;
        this.rowCount = rowCount;
        this.byteSize = byteSize;
        this.hostByteSize = hostByteSize;
    }

    /** Takes over the batch, even when it fails. */
    static SpillableBatch hold(JobMemory job, Batch batch) {
        ManagedBatch held;
        try {
            job.pool().engine().synchronize();
            held =
                    new ManagedBatch(
                            job,
                            batch.types(),
                            batch.rowCount(),
                            batch.byteSize(),
                            batch.hostByteSize());
        } catch (RuntimeException | Error e) {
            batch.close();
            throw e;
        }
        return withinLimit(job, held.start(batch, null));
    }

    static SpillableBatch holdPacked(JobMemory job, byte[] bytes, List<LogicalType> types) {
        ManagedBatch held =
                new ManagedBatch(
                        job,
                        List.copyOf(types),
                        WireFormat.rowCount(bytes),
                        bytes.length,
                        bytes.length);
        return held.start(null, job.store(CompositeBytes.of(bytes)));
    }

    static SpillableBatch holdPacked(
            JobMemory job, ArrowBuf bytes, int rowCount, List<LogicalType> types) {
        long length = bytes.capacity();
        ManagedBatch held = new ManagedBatch(job, List.copyOf(types), rowCount, length, length);
        return held.start(null, job.store(CompositeBytes.of(bytes, length)));
    }

    long byteSize() {
        return byteSize;
    }

    /** Leaves engine memory unless it is leased, and says how many bytes left. */
    synchronized long spill() {
        if (resident == null || leases > 0) {
            return 0;
        }
        Engine engine = job.pool().engine();
        if (packed != null && packed.isLost()) {
            dropPacked();
        }
        if (packed == null) {
            try {
                packed = pack(resident, engine);
            } catch (RuntimeException | Error e) {
                if (engine.isOutOfMemory(e)) {
                    // The copy needs room that spilling another batch may yet make.
                    return 0;
                }
                throw e;
            }
        }
        dropResident();
        job.count(new MemoryTotals(byteSize, 0, 0, 0));
        return byteSize;
    }

    private PackedBatch pack(Batch batch, Engine engine) {
        if (batch.columnCount() < 2
                || batch.hostByteSize() <= job.pool().host().cap() / WHOLE_COPIES_IN_CAP) {
            try (Batch host = engine.download(batch)) {
                return job.store(host);
            }
        }
        try (Scope scope = new Scope()) {
            List<PackedBatch> columns = new ArrayList<>();
            for (int i = 0; i < batch.columnCount(); i++) {
                try (Batch column = batch.select(i)) {
                    columns.add(scope.own(pack(column, engine)));
                }
            }
            scope.transfer();
            return new PackedBatch.ByColumn(columns);
        }
    }

    private synchronized SpillableBatch start(@Nullable Batch batch, @Nullable PackedBatch bytes) {
        resident = batch;
        packed = bytes;
        job.pool().batchCreated(job);
        if (batch != null) {
            job.touch(this);
        }
        return new Handle();
    }

    private static <T extends AutoCloseable> T withinLimit(JobMemory job, T result) {
        try (Scope scope = new Scope()) {
            scope.own(result);
            job.enforceLimit();
            scope.transfer();
            return result;
        }
    }

    private Batch pin(Engine engine) {
        if (resident == null) {
            resident = copyInto(engine);
            if (!requireNonNull(packed).isOnDisk()) {
                dropPacked();
            }
        }
        leases++;
        job.touch(this);
        return resident;
    }

    private synchronized void unpin() {
        leases--;
        freeIfUnused();
    }

    /** A copy that any thread may read. */
    private Batch copyInto(Engine engine) {
        if (resident == null) {
            return requireNonNull(packed)
                    .unpack(types, engine.hostAllocator(), host -> upload(host, engine));
        }
        try (Batch host = job.pool().engine().download(resident)) {
            return upload(host, engine);
        }
    }

    private static Batch upload(Batch host, Engine engine) {
        try (Scope scope = new Scope()) {
            Batch copy = scope.own(engine.upload(host));
            engine.synchronize();
            scope.transfer();
            return copy;
        }
    }

    private void freeIfUnused() {
        if (handles == 0 && leases == 0) {
            try {
                dropPacked();
                dropResident();
            } finally {
                job.pool().batchFreed(job);
            }
        }
    }

    private void dropResident() {
        Batch dropped = resident;
        if (dropped != null) {
            resident = null;
            job.forget(this);
            dropped.close();
        }
    }

    private void dropPacked() {
        PackedBatch dropped = packed;
        if (dropped != null) {
            packed = null;
            dropped.close();
        }
    }

    /** Created and changed under the batch's lock. */
    private final class Handle implements SpillableBatch {
        private boolean closed;

        Handle() {
            handles++;
        }

        @Override
        public int rowCount() {
            return rowCount;
        }

        @Override
        public long byteSize() {
            return byteSize;
        }

        @Override
        public long hostByteSize() {
            return hostByteSize;
        }

        @Override
        public Lease lease(TaskMemory task) {
            job.pool().loss().check();
            Engine engine = task.engine();
            Lease lease;
            synchronized (ManagedBatch.this) {
                checkState(!closed, "The handle is closed");
                if (engine.kind() != job.pool().engine().kind()) {
                    Batch copy = copyInto(engine);
                    return new OpenLease(copy, engine, copy::close);
                }
                lease = new OpenLease(pin(engine), engine, ManagedBatch.this::unpin);
            }
            return withinLimit(job, lease);
        }

        @Override
        public Optional<Lease> leaseIfResident() {
            synchronized (ManagedBatch.this) {
                checkState(!closed, "The handle is closed");
                Engine engine = job.pool().engine();
                return resident == null
                        ? Optional.empty()
                        : Optional.of(new OpenLease(pin(engine), engine, ManagedBatch.this::unpin));
            }
        }

        @Override
        public Batch copyToHost(BufferAllocator allocator) {
            job.pool().loss().check();
            synchronized (ManagedBatch.this) {
                checkState(!closed, "The handle is closed");
                if (resident == null) {
                    return requireNonNull(packed).unpack(types, allocator, Batch::retain);
                }
                Engine engine = job.pool().engine();
                // The host engine's download shares the columns, which a spill could then not free.
                return engine.kind() == EngineKind.HOST
                        ? WireFormat.unpack(WireFormat.view(resident), types, allocator)
                        : engine.download(resident);
            }
        }

        @Override
        public boolean isLost() {
            if (job.pool().lossReason().isPresent()) {
                return true;
            }
            synchronized (ManagedBatch.this) {
                checkState(!closed, "The handle is closed");
                return resident == null && requireNonNull(packed).isLost();
            }
        }

        @Override
        public SpillableBatch share() {
            synchronized (ManagedBatch.this) {
                checkState(!closed, "The handle is closed");
                return new Handle();
            }
        }

        @Override
        public void close() {
            synchronized (ManagedBatch.this) {
                if (!closed) {
                    closed = true;
                    handles--;
                    freeIfUnused();
                }
            }
        }
    }

    private static final class OpenLease implements Lease {
        private final Batch batch;
        private final Engine engine;
        private final Runnable release;
        private final AtomicBoolean closed = new AtomicBoolean();

        OpenLease(Batch batch, Engine engine, Runnable release) {
            this.batch = batch;
            this.engine = engine;
            this.release = release;
        }

        @Override
        public Batch batch() {
            checkState(!closed.get(), "The lease is closed");
            return batch;
        }

        @Override
        public void close() {
            if (closed.compareAndSet(false, true)) {
                try {
                    engine.synchronize();
                } finally {
                    release.run();
                }
            }
        }
    }
}
