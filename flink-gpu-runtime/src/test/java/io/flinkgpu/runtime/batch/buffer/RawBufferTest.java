package io.flinkgpu.runtime.batch.buffer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.Arrays;
import java.util.Random;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawBufferTest {
    private static final int SIZE = 80;
    private static final int OFFSET = 3;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void copiesEveryLengthFromASegmentAndNothingBeyond(boolean offHeap) {
        byte[] bytes = new byte[SIZE];
        new Random(1).nextBytes(bytes);
        MemorySegment source =
                offHeap
                        ? MemorySegmentFactory.allocateUnpooledOffHeapMemory(SIZE)
                        : MemorySegmentFactory.allocateUnpooledSegment(SIZE);
        source.put(0, bytes);

        try (BufferAllocator allocator = new RootAllocator();
                RawBuffer target = RawBuffer.allocate(allocator, SIZE)) {
            for (int count = 0; count <= SIZE - OFFSET; count++) {
                int length = count;
                int from = SIZE - length;
                byte[] expected = new byte[SIZE];
                Arrays.fill(expected, (byte) -1);
                System.arraycopy(bytes, from, expected, OFFSET, length);

                target.fill(0, SIZE, -1);
                target.copyFrom(source, from, OFFSET, length);

                assertThat(target.toArray(0, SIZE)).as("%d bytes", length).isEqualTo(expected);
                assertThatIndexOutOfBoundsException()
                        .isThrownBy(() -> target.copyFrom(source, from + 1, 0, length));
                assertThatIndexOutOfBoundsException()
                        .isThrownBy(() -> target.copyFrom(source, 0, from + 1, length));
            }
        }
    }
}
