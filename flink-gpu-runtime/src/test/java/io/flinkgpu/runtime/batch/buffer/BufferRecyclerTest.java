package io.flinkgpu.runtime.batch.buffer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BufferRecyclerTest {
    private static final long BLOCK = 2 * BufferRecycler.MIN_BLOCK_BYTES;
    private static final long CAPACITY = 4 * BLOCK;
    private static final long LIMIT = 16 * BLOCK;

    private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();
    private final BufferRecycler recycler = new BufferRecycler(CAPACITY, due::add);
    private final BufferAllocator allocator = recycler.allocator(LIMIT, HostMemoryAccount.NONE);

    @AfterEach
    void keepsNothingOnceIdle() {
        allocator.close();
        letTimePass();
        assertThat(recycler.keptBytes()).isZero();
    }

    @Test
    void givesAFreedBlockToASlightlySmallerRequest() {
        long address = allocateAndFree(BLOCK);
        assertThat(recycler.keptBytes()).isEqualTo(BLOCK);
        assertThat(allocator.getAllocatedMemory()).isZero();

        try (ArrowBuf buffer = allocator.buffer(BLOCK - 1000)) {
            assertThat(buffer.memoryAddress()).isEqualTo(address);
            assertThat(buffer.capacity()).isEqualTo(BLOCK - 1000);
            assertThat(allocator.getAllocatedMemory()).isEqualTo(BLOCK - 1000);
            assertThat(recycler.keptBytes()).isZero();
        }
        assertThat(recycler.keptBytes()).isEqualTo(BLOCK);
    }

    @Test
    void holdsBackABlockThatIsTooSmallOrMuchTooLarge() {
        long address = allocateAndFree(BLOCK);
        try (ArrowBuf larger = allocator.buffer(BLOCK + 1);
                ArrowBuf smaller = allocator.buffer(BLOCK * 3 / 4)) {
            assertThat(address).isNotIn(larger.memoryAddress(), smaller.memoryAddress());
            assertThat(recycler.keptBytes()).isEqualTo(BLOCK);
        }
    }

    @Test
    void keepsNeitherSmallNorHugeBlocks() {
        allocateAndFree(0);
        allocateAndFree(BufferRecycler.MIN_BLOCK_BYTES - Long.BYTES);
        allocateAndFree(CAPACITY / 2 + 1);
        assertThat(recycler.keptBytes()).isZero();
        assertThat(due).isEmpty();
    }

    @Test
    void freesTheOldestBlocksBeyondItsCapacity() {
        List<ArrowBuf> buffers =
                IntStream.range(0, 6).mapToObj(i -> allocator.buffer(BLOCK)).toList();
        List<Long> addresses = buffers.stream().map(ArrowBuf::memoryAddress).toList();
        buffers.forEach(ArrowBuf::close);
        assertThat(recycler.keptBytes()).isEqualTo(CAPACITY);

        List<ArrowBuf> again =
                IntStream.range(0, 4).mapToObj(i -> allocator.buffer(BLOCK)).toList();
        assertThat(again)
                .extracting(ArrowBuf::memoryAddress)
                .containsExactlyInAnyOrderElementsOf(addresses.subList(2, 6));
        again.forEach(ArrowBuf::close);
    }

    @Test
    void keepsABlockOnlyAfterItsLastReference() {
        ArrowBuf buffer = allocator.buffer(BLOCK);
        buffer.getReferenceManager().retain();
        buffer.close();
        assertThat(recycler.keptBytes()).isZero();
        buffer.close();
        assertThat(recycler.keptBytes()).isEqualTo(BLOCK);
    }

    @Test
    void emptiesItselfEachTimeItHasKeptBlocks() {
        for (int round = 0; round < 2; round++) {
            allocateAndFree(BLOCK);
            allocateAndFree(2 * BLOCK);
            assertThat(due).hasSize(1);
            letTimePass();
            assertThat(recycler.keptBytes()).isZero();
        }
    }

    @Test
    void leavesTheAllocatorItsWholeLimitAndNoMore() {
        allocateAndFree(BLOCK);
        try (ArrowBuf everything = allocator.buffer(LIMIT)) {
            assertThat(everything.capacity()).isEqualTo(LIMIT);
            assertThatThrownBy(() -> allocator.buffer(BLOCK))
                    .isInstanceOf(OutOfMemoryException.class);
            assertThat(recycler.keptBytes()).isEqualTo(BLOCK);
        }
    }

    @Test
    void givesNoBlockToTwoThreadsAtOnce() throws Exception {
        List<Callable<Integer>> users =
                IntStream.range(1, 5)
                        .<Callable<Integer>>mapToObj(mark -> () -> countOverwritten(mark))
                        .toList();
        ExecutorService threads = Executors.newFixedThreadPool(users.size());
        try {
            for (Future<Integer> overwritten : threads.invokeAll(users)) {
                assertThat(overwritten.get()).isZero();
            }
        } finally {
            threads.shutdown();
        }
        assertThat(recycler.keptBytes()).isLessThanOrEqualTo(CAPACITY);
    }

    private int countOverwritten(int mark) {
        Random random = new Random(mark);
        int overwritten = 0;
        for (int i = 0; i < 2000; i++) {
            try (RawBuffer buffer =
                    RawBuffer.filled(allocator, random.nextLong(BLOCK, 2 * BLOCK), mark)) {
                Thread.yield();
                if (buffer.getByte(0) != mark || buffer.getByte(buffer.size() - 1) != mark) {
                    overwritten++;
                }
            }
            if (i % 100 == 0) {
                letTimePass();
            }
        }
        return overwritten;
    }

    private long allocateAndFree(long bytes) {
        try (ArrowBuf buffer = allocator.buffer(bytes)) {
            return buffer.memoryAddress();
        }
    }

    private void letTimePass() {
        for (Runnable task = due.poll(); task != null; task = due.poll()) {
            task.run();
        }
    }
}
