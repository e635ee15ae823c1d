package io.flinkgpu.runtime.batch.buffer;

import io.flinkgpu.runtime.service.Services;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.unsafe.UnsafeAllocationManager;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Allocates the memory behind Arrow buffers, and keeps freed blocks for a few seconds so that the
 * next batch can reuse them. The C library returns large blocks to the kernel, and faulting their
 * pages in again takes about as long as filling them.
 *
 * <p>Arrow's own pool is Netty's, which counts against the JVM's limit on direct memory and has no
 * bound on what it keeps.
 */
@Internal
public final class BufferRecycler implements AllocationManager.Factory {
    /** The C library reuses smaller blocks itself. */
    static final long MIN_BLOCK_BYTES = 128 << 10;

    /** A block serves a request that is smaller by up to this part of the request. */
    private static final int SLACK_DIVISOR = 8;

    private static final long SHARED_BYTES = 64L << 20;
    private static final long SHARED_SECONDS = 5;

    private record Block(long address, long bytes) {}

    private volatile long capacityBytes;
    private final Executor later;
    private final Deque<Block> newestFirst = new ArrayDeque<>();
    private long keptBytes;
    private boolean emptiesLater;

    /**
     * @param later runs the task that frees every kept block, so that an idle process keeps none
     */
    BufferRecycler(long capacityBytes, Executor later) {
        this.capacityBytes = capacityBytes;
        this.later = later;
    }

    private static BufferRecycler shared() {
        return Services.ofProcess()
                .get(
                        BufferRecycler.class,
                        () -> {
                            ScheduledExecutorService timer =
                                    Executors.newSingleThreadScheduledExecutor(
                                            BufferRecycler::newThread);
                            return new BufferRecycler(
                                    SHARED_BYTES,
                                    task -> timer.schedule(task, SHARED_SECONDS, TimeUnit.SECONDS));
                        });
    }

    /** An allocator on the JVM's recycler. Kept blocks count against no allocator's limit. */
    public static BufferAllocator sharedAllocator(long limitBytes, HostMemoryAccount account) {
        return shared().allocator(limitBytes, account);
    }

    /** Lets the JVM's recycler keep no more than this, and says how much it may keep now. */
    public static long limitShared(long bytes) {
        long capacity = Math.min(bytes, SHARED_BYTES);
        shared().capacityBytes = capacity;
        return capacity;
    }

    BufferAllocator allocator(long limitBytes, HostMemoryAccount account) {
        return new RootAllocator(
                RootAllocator.configBuilder()
                        .allocationManagerFactory(this)
                        .maxAllocation(limitBytes)
                        .listener(account)
                        // Arrow's own policy rounds up to a power of two, which can waste half.
                        .roundingPolicy(bytes -> (bytes + Long.BYTES - 1) & -Long.BYTES)
                        .build());
    }

    @Override
    public AllocationManager create(BufferAllocator allocator, long bytes) {
        if (bytes < MIN_BLOCK_BYTES || bytes > capacityBytes / 2) {
            return UnsafeAllocationManager.FACTORY.create(allocator, bytes);
        }
        Block kept = take(bytes);
        Block block = kept != null ? kept : new Block(MemoryUtil.allocateMemory(bytes), bytes);
        HostMemoryAccount account = (HostMemoryAccount) allocator.getRoot().getListener();
        long slack = block.bytes() - bytes;
        account.claim(slack);
        return new AllocationManager(allocator) {
            @Override
            public long getSize() {
                return bytes;
            }

            @Override
            protected long memoryAddress() {
                return block.address();
            }

            @Override
            protected void release0() {
                keep(block);
                account.onRelease(slack);
            }
        };
    }

    @Override
    public ArrowBuf empty() {
        return UnsafeAllocationManager.FACTORY.empty();
    }

    synchronized long keptBytes() {
        return keptBytes;
    }

    private synchronized @Nullable Block take(long bytes) {
        for (Iterator<Block> blocks = newestFirst.iterator(); blocks.hasNext(); ) {
            Block block = blocks.next();
            if (block.bytes() >= bytes && block.bytes() - bytes <= bytes / SLACK_DIVISOR) {
                blocks.remove();
                keptBytes -= block.bytes();
                return block;
            }
        }
        return null;
    }

    private void keep(Block block) {
        synchronized (this) {
            newestFirst.addFirst(block);
            keptBytes += block.bytes();
            if (!emptiesLater) {
                later.execute(this::freeAll);
                emptiesLater = true;
            }
        }
        shrinkTo(capacityBytes);
    }

    private void freeAll() {
        synchronized (this) {
            emptiesLater = false;
        }
        shrinkTo(0);
    }

    /** Frees outside the lock, since unmapping pages is slow. */
    private void shrinkTo(long bytes) {
        for (Block block = oldestAbove(bytes); block != null; block = oldestAbove(bytes)) {
            MemoryUtil.freeMemory(block.address());
        }
    }

    private synchronized @Nullable Block oldestAbove(long bytes) {
        if (keptBytes <= bytes) {
            return null;
        }
        Block block = newestFirst.removeLast();
        keptBytes -= block.bytes();
        return block;
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(work, "flink-gpu-block-recycler");
        thread.setDaemon(true);
        // The thread outlives the job that starts it, and must not keep that job's classes.
        thread.setContextClassLoader(BufferRecycler.class.getClassLoader());
        return thread;
    }
}
