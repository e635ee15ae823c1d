package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Owns the host memory and the background work of one {@link BatchLoad}, and frees them together.
 * The background work may itself allocate memory and start more work, but it must not wait for the
 * load or close it.
 */
@Internal
public final class LoadResources implements AutoCloseable {
    private final TaskMemory memory;
    private final HostBuffer.Allocator allocator;
    private final ParallelReads reads = new ParallelReads();
    private final ParallelReads preparations = new ParallelReads();
    private final ParallelReads spareWork = new ParallelReads();

    /** Guards itself and {@link #unused}. */
    private final Scope buffers = new Scope();

    /** What is reserved and not yet allocated. */
    private long unused;

    private volatile boolean awaited;

    /** Takes over a reservation of so many bytes. */
    LoadResources(TaskMemory memory, HostBuffer.Allocator allocator, Reservation room, long bytes) {
        this.memory = memory;
        this.allocator = allocator;
        this.unused = bytes;
        buffers.own(room);
    }

    /**
     * Allocates memory that the load cannot do without. If the share for reading ahead is used up,
     * it takes from the rest of the host memory, because a task that waited for it could deadlock.
     */
    public HostBuffer allocate(long bytes) {
        synchronized (buffers) {
            reserve(bytes);
            return buffers.own(allocator.allocate(bytes));
        }
    }

    /**
     * Allocates memory that is optional, or gives null if the share for reading ahead is used up.
     */
    public @Nullable HostBuffer tryAllocate(long bytes) {
        synchronized (buffers) {
            return reserve(bytes) ? buffers.own(allocator.allocate(bytes)) : null;
        }
    }

    /** Takes over other memory that is freed with the buffers. */
    public <T extends AutoCloseable> T own(T memory) {
        synchronized (buffers) {
            return buffers.own(memory);
        }
    }

    private boolean reserve(long bytes) {
        if (bytes > unused && memory.tryReserveHost(bytes - unused).map(buffers::own).isEmpty()) {
            return false;
        }
        unused = Math.max(0, unused - bytes);
        return true;
    }

    public void start(RangeFetch fetch) {
        fetch.start(reads);
    }

    /** Starts work for the CPU that has to end before the load is decoded. */
    public void prepare(Runnable work) {
        preparations.submit(work);
    }

    /** The same for work that reads a file as it goes, and so may wait for another machine. */
    public void prepare(Path file, Runnable work) {
        preparations.submit(file, work);
    }

    /**
     * Starts optional work that would relieve the GPU, such as decompression. It runs on spare
     * cores while the load waits for its turn, and the task never waits for it. So the CPU does as
     * much of it as it can without holding the GPU up.
     */
    public void prepareIfIdle(Runnable work) {
        spareWork.submitSpare(
                () -> {
                    if (!awaited) {
                        work.run();
                    }
                });
    }

    /** Waits until the bytes are fetched and prepared. Other tasks may use the GPU meanwhile. */
    public void await(StepContext context) {
        await(reads, ScanPhase.READ_WAIT, context);
        await(preparations, ScanPhase.PREPARE, context);
        awaited = true;
    }

    private void await(ParallelReads work, ScanPhase phase, StepContext context) {
        long start = System.nanoTime();
        if (!work.isDone()) {
            memory.releasePermit();
        }
        work.await();
        context.count(phase, System.nanoTime() - start);
    }

    /** Stops the work, and then frees the memory. */
    @Override
    public void close() {
        try (buffers;
                spareWork;
                preparations) {
            reads.close();
        }
    }
}
