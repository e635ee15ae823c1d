package io.flinkgpu.runtime.batch;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WireFormatTest {
    private static final List<SampleType> ALL = List.of(SampleType.values());
    private static final List<LogicalType> PAIR = List.of(new IntType(), SampleType.STRING.type());

    private final BufferAllocator allocator = new RootAllocator();

    @AfterEach
    void checkLeaks() {
        allocator.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 8, 333})
    void packsTheSameBytesIntoAnArrayAndABuffer(int count) {
        List<LogicalType> types = SampleType.types(ALL);
        List<List<Object>> rows = SampleType.rows(ALL, count, count, 50, 0.1);
        try (Batch batch =
                        TestBatches.onHost(allocator, types, SampleType.toExternal(types, rows));
                ArrowBuf buffer = allocator.buffer(WireFormat.size(batch) + 100)) {
            buffer.setOne(0, buffer.capacity());
            byte[] packed = WireFormat.pack(batch);
            WireFormat.view(batch).copyTo(buffer);
            assertThat((long) packed.length).isEqualTo(WireFormat.size(batch));
            assertThat(RawBuffer.borrow(buffer).toArray(0, packed.length)).isEqualTo(packed);
            assertThat(WireFormat.rowCount(packed)).isEqualTo(count);
            assertInOrder(
                    "from the array",
                    consume(WireFormat.unpack(CompositeBytes.of(packed), types, allocator)),
                    rows);
            assertInOrder(
                    "from the buffer",
                    consume(
                            WireFormat.unpack(
                                    CompositeBytes.of(buffer, buffer.capacity()),
                                    types,
                                    allocator)),
                    rows);
        }
    }

    @Test
    void hasTheDocumentedLayout() {
        assertThat(HexFormat.of().formatHex(smallBlock()))
                .isEqualTo(
                        "4647423102000000"
                                + "0200000000000000"
                                + "5000000000000000"
                                + "8208000000000000"
                                + "fd00000000000000"
                                + "0700000000000000"
                                + "0703000000000000"
                                + "0000000002000000"
                                + "0300000000000000"
                                + "6162630000000000");
    }

    @Test
    void keepsTheRowCountOfNoColumns() {
        byte[] packed = WireFormat.pack(new Batch(List.of(), 12));
        assertThat(consume(WireFormat.unpack(CompositeBytes.of(packed), List.of(), allocator)))
                .hasSize(12);
    }

    @Test
    void refusesEveryTruncatedBlock() {
        byte[] packed = smallBlock();
        for (int length = 0; length < packed.length; length++) {
            byte[] part = Arrays.copyOf(packed, length);
            assertThatThrownBy(() -> WireFormat.unpack(CompositeBytes.of(part), PAIR, allocator))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("malformed");
        }
    }

    @Test
    void aChangedBitGivesReadableRowsOrAClearError() {
        int refused = 0;
        for (int bit = 0; bit < smallBlock().length * Byte.SIZE; bit++) {
            byte[] packed = smallBlock();
            packed[bit / Byte.SIZE] ^= (byte) (1 << bit % Byte.SIZE);
            Throwable failure =
                    catchThrowable(
                            () ->
                                    consume(
                                            WireFormat.unpack(
                                                    CompositeBytes.of(packed), PAIR, allocator)));
            if (failure != null) {
                assertThat(failure).as("bit %d", bit).hasMessageContaining("malformed");
                refused++;
            }
        }
        assertThat(refused).isGreaterThanOrEqualTo(5 * Long.SIZE);
    }

    @Test
    void refusesOtherTypes() {
        assertThatThrownBy(
                        () ->
                                WireFormat.unpack(
                                        CompositeBytes.of(smallBlock()),
                                        PAIR.subList(0, 1),
                                        allocator))
                .hasMessageContaining("2 columns, not 1");
        assertThatThrownBy(
                        () ->
                                WireFormat.unpack(
                                        CompositeBytes.of(smallBlock()),
                                        List.of(new FloatType(), PAIR.get(1)),
                                        allocator))
                .hasMessageContaining("column 0 is no FLOAT");
    }

    @Test
    void refusesATargetThatIsTooSmall() {
        try (ArrowBuf target = allocator.buffer(8)) {
            assertThatThrownBy(() -> WireFormat.view(new Batch(List.of(), 1)).copyTo(target))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void leaksNothingWhenAnAllocationFails() {
        byte[] packed = smallBlock();
        for (int limit = 0; limit < 24; limit++) {
            allocator.setLimit(limit);
            assertThatThrownBy(() -> WireFormat.unpack(CompositeBytes.of(packed), PAIR, allocator))
                    .isInstanceOf(OutOfMemoryException.class);
            assertThat(allocator.getAllocatedMemory()).isZero();
        }
    }

    private byte[] smallBlock() {
        try (Batch batch =
                TestBatches.onHost(
                        allocator, PAIR, List.of(List.of(7, "ab"), Arrays.asList(null, "c")))) {
            return WireFormat.pack(batch);
        }
    }

    private static List<List<Object>> consume(Batch batch) {
        try (batch) {
            return SampleType.fromExternal(batch.types(), TestBatches.hostRows(batch));
        }
    }
}
