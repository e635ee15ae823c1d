package io.flinkgpu.runtime.batch.row;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows into columns, and back through {@link BatchRow}. */
class BatchWriterTest {
    private static final List<SampleType> ALL = List.of(SampleType.values());
    private static final List<LogicalType> TYPES = SampleType.types(ALL);
    private static final LogicalType STRING = SampleType.STRING.type();

    private final BufferAllocator allocator = new RootAllocator();

    @AfterEach
    void checkLeaks() {
        allocator.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writesBatchAfterBatch(boolean compiled) {
        try (BatchWriter writer = writerOfAllTypes(compiled)) {
            for (int count : new int[] {0, 1000, 3, 0, 2500}) {
                List<List<Object>> rows =
                        SampleType.rows(ALL, count, count, 500, count == 3 ? 0 : 0.1);
                flinkRows(rows).forEach(writer::write);
                assertThat(writer.rowCount()).isEqualTo(count);
                assertInOrder(count + " rows", takeRows(writer), rows);
                assertThat(writer.byteSize()).isZero();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedWriteChangesNothing(boolean compiled) {
        List<List<Object>> rows = SampleType.rows(ALL, 1, 600, 500, 0.05);
        int failures = 0;
        try (BatchWriter writer = writerOfAllTypes(compiled)) {
            allocator.setLimit(0);
            List<RowData> input = flinkRows(rows);
            List<RowData> decoys = flinkRows(SampleType.rows(ALL, 2, 600, 500, 0.5));
            List<RowData> written = new ArrayList<>();
            for (int i = 0; writer.rowCount() < rows.size(); i++) {
                // Another row follows a failure, so that anything left of the failed one shows.
                RowData row = (failures % 2 == 0 ? input : decoys).get(i % rows.size());
                try {
                    writer.write(row);
                    written.add(row);
                } catch (OutOfMemoryException e) {
                    failures++;
                    allocator.setLimit(allocator.getLimit() + 64);
                }
            }
            assertInOrder(
                    "rows",
                    takeRows(writer),
                    SampleType.fromExternal(
                            TYPES, written.stream().map(TestBatches.fromFlink(TYPES)).toList()));
        }
        assertThat(failures).isGreaterThan(TYPES.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {16, 1 << 16})
    void compiledCodeReadsBinaryRowsInOneSegmentOrSeveral(int segmentBytes) {
        RowDataSerializer serializer = new RowDataSerializer(TYPES.toArray(LogicalType[]::new));
        List<BinaryRowData> rows =
                flinkRows(SampleType.rows(ALL, 4, 2000, 500, 0.1)).stream()
                        .map(row -> inSegments(serializer.toBinaryRow(row), segmentBytes))
                        .toList();
        try (BatchWriter byGetters = writerOfAllTypes(false);
                BatchWriter compiled = writerOfAllTypes(true)) {
            rows.forEach(byGetters::write);
            rows.forEach(compiled::write);
            assertInOrder("rows", takeRows(compiled), takeRows(byGetters));
        }
    }

    /** A row's null bits take another word from 57 fields on, and again from 121. */
    @ParameterizedTest
    @CsvSource({"56, 56", "57, 57", "57, 9", "130, 125"})
    void compiledCodeReadsTheFirstFieldsOfWideRowsOffTheHeap(int fields, int columns) {
        List<SampleType> all =
                IntStream.range(0, fields).mapToObj(i -> ALL.get(i % ALL.size())).toList();
        List<LogicalType> types = SampleType.types(all);
        RowDataSerializer serializer = new RowDataSerializer(types.toArray(LogicalType[]::new));
        try (BatchWriter byGetters = writerOf(types.subList(0, columns), false);
                BatchWriter compiled = writerOf(types.subList(0, columns), true)) {
            SampleType.toExternal(types, SampleType.rows(all, 5, 200, 500, 0.3)).stream()
                    .map(TestBatches.toFlink(types))
                    .map(row -> offHeap(serializer.toBinaryRow(row)))
                    .forEach(
                            row -> {
                                byGetters.write(row);
                                compiled.write(row);
                            });
            assertThat(compiled.rowCount()).isEqualTo(200);
            assertInOrder("rows", takeRows(compiled), takeRows(byGetters));
        }
    }

    /** Code for 10,000 columns would not compile. */
    @ParameterizedTest
    @ValueSource(ints = {FieldCopier.MAX_COMPILED_COLUMNS, 10_000})
    void copiesRowsOfThousandsOfFields(int fields) {
        List<SampleType> all =
                IntStream.range(0, fields).mapToObj(i -> ALL.get(i % ALL.size())).toList();
        List<LogicalType> types = SampleType.types(all);
        RowData row =
                TestBatches.toFlink(types)
                        .apply(
                                SampleType.toExternal(types, SampleType.rows(all, 5, 1, 500, 0.3))
                                        .get(0));
        ColumnWriter[] columns =
                types.stream()
                        .map(type -> new ColumnWriter(type, allocator))
                        .toArray(ColumnWriter[]::new);
        Arrays.stream(columns).forEach(column -> column.grow(1));

        FieldCopier.compiled(columns).copy(row, 0);

        try (Batch copied = Batch.build(fields, 1, i -> columns[i].take(1));
                BatchWriter byGetters = writerOf(types, false)) {
            byGetters.write(row);
            assertInOrder(
                    "rows",
                    SampleType.fromExternal(types, TestBatches.hostRows(copied)),
                    takeRows(byGetters));
        }
    }

    private static BinaryRowData offHeap(BinaryRowData row) {
        MemorySegment segment =
                MemorySegmentFactory.allocateUnpooledOffHeapMemory(row.getSizeInBytes());
        row.getSegments()[0].copyTo(row.getOffset(), segment, 0, row.getSizeInBytes());
        BinaryRowData copy = new BinaryRowData(row.getArity());
        copy.pointTo(segment, 0, row.getSizeInBytes());
        return copy;
    }

    /** A copy that starts within its first segment, which holds at least the fixed part. */
    private static BinaryRowData inSegments(BinaryRowData row, int leastSegmentBytes) {
        int start = Long.BYTES;
        int size =
                Math.max(
                        Math.min(leastSegmentBytes, start + row.getSizeInBytes()),
                        start + row.getFixedLengthPartSize());
        MemorySegment[] segments =
                new MemorySegment[(start + row.getSizeInBytes() + size - 1) / size];
        Arrays.setAll(segments, i -> MemorySegmentFactory.allocateUnpooledSegment(size));
        for (int i = 0; i < row.getSizeInBytes(); i++) {
            segments[(start + i) / size].put(
                    (start + i) % size, row.getSegments()[0].get(row.getOffset() + i));
        }
        BinaryRowData copy = new BinaryRowData(row.getArity());
        copy.pointTo(segments, start, row.getSizeInBytes());
        return copy;
    }

    @Test
    void countsValuesAndOffsetsAndIgnoresFurtherFields() {
        try (BatchWriter writer = new BatchWriter(List.of(new IntType(), STRING), allocator)) {
            writer.write(GenericRowData.of(1, StringData.fromString("héllo"), new Object()));
            assertThat(writer.byteSize()).isEqualTo(4 + 4 + 6);
        }
    }

    @Test
    void countsRowsWithoutColumns() {
        try (BatchWriter writer = new BatchWriter(List.of(), allocator)) {
            writer.write(new GenericRowData(0));
            assertThat(takeRows(writer)).containsExactly(List.of());
        }
    }

    @Test
    void readsStringsFromEveryKindOfMemory() {
        MemorySegment offHeap = MemorySegmentFactory.allocateUnpooledOffHeapMemory(4);
        offHeap.put(0, "abcd".getBytes(StandardCharsets.UTF_8));
        MemorySegment heap = MemorySegmentFactory.wrap("efgh".getBytes(StandardCharsets.UTF_8));
        List<StringData> strings =
                List.of(
                        BinaryStringData.fromAddress(new MemorySegment[] {offHeap}, 1, 2),
                        BinaryStringData.fromAddress(new MemorySegment[] {heap}, 1, 3),
                        BinaryStringData.fromAddress(new MemorySegment[] {offHeap, heap}, 3, 3),
                        StringData.fromString("lone \uD83D"));
        try (BatchWriter writer = new BatchWriter(List.of(STRING), allocator)) {
            strings.forEach(string -> writer.write(GenericRowData.of(string)));
            assertThat(takeRows(writer))
                    .containsExactly(
                            List.of("bc"), List.of("fgh"), List.of("def"), List.of("lone ?"));
        }
    }

    @Test
    void takesADecimalOfAnotherScaleAsFlinksBinaryRowDoes() {
        for (int precision : new int[] {10, 30}) {
            LogicalType type = new DecimalType(precision, 2);
            RowData row =
                    GenericRowData.of(
                            DecimalData.fromBigDecimal(new BigDecimal("-1.2345"), precision, 4));
            DecimalData flinks =
                    new RowDataSerializer(type).toBinaryRow(row).getDecimal(0, precision, 2);
            assertThat(roundTrip(type, row))
                    .isEqualTo(flinks.toBigDecimal())
                    .isEqualTo(new BigDecimal("-123.45"));
        }
    }

    @Test
    void takesADecimalOfAnotherPrecision() {
        BigDecimal small = new BigDecimal("-7.25");
        BigDecimal large = new BigDecimal("1".repeat(30) + ".00");
        assertThat(roundTrip(new DecimalType(30, 2), decimalRow(small, 5))).isEqualTo(small);
        assertThat(roundTrip(new DecimalType(5, 2), decimalRow(small, 30))).isEqualTo(small);
        assertThat(roundTrip(new DecimalType(20, 2), decimalRow(large, 38))).isNull();
    }

    @Test
    void keepsTimestampsToTheEndsOfTheirRange() {
        try (BatchWriter writer = new BatchWriter(List.of(new TimestampType(9)), allocator)) {
            for (long millisecond :
                    new long[] {
                        Long.MIN_VALUE,
                        -9_223_372_036_856L,
                        -9_223_372_036_855L,
                        -1,
                        9_223_372_036_853L,
                        9_223_372_036_854L,
                        18_446_744_073_709L,
                        Long.MAX_VALUE
                    }) {
                TimestampData value = TimestampData.fromEpochMillis(millisecond, 999_999);
                writer.write(GenericRowData.of(value));
                try (Batch batch = writer.take()) {
                    assertThat(new BatchRow(batch).getTimestamp(0, 9).compareTo(value))
                            .as("%d ms", millisecond)
                            .isZero();
                }
            }
        }
    }

    @Test
    void stringsReadInAnyOrderOutliveTheBatchButTheRowDoesNot() {
        List<List<Object>> rows = SampleType.rows(List.of(SampleType.STRING), 3, 5000, 5000, 0);
        rows.set(77, List.of("long".repeat(5000)));
        List<Integer> visits =
                IntStream.concat(IntStream.range(0, 5000), new Random(4).ints(5000, 0, 5000))
                        .boxed()
                        .toList();
        List<StringData> strings = new ArrayList<>();
        BatchRow row;
        try (Batch batch = TestBatches.onHost(allocator, List.of(STRING), rows)) {
            row = new BatchRow(batch);
            for (int visit : visits) {
                row.moveTo(visit);
                strings.add(row.getString(0));
            }
            assertThatThrownBy(() -> row.moveTo(5000))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
        assertInOrder(
                "strings",
                strings.stream().map(string -> List.<Object>of(string.toString())).toList(),
                visits.stream().map(rows::get).toList());
        assertThatThrownBy(() -> row.getString(0)).hasMessageContaining("closed");
    }

    private BatchWriter writerOfAllTypes(boolean compiled) {
        return writerOf(TYPES, compiled);
    }

    private BatchWriter writerOf(List<LogicalType> types, boolean compiled) {
        BatchWriter writer = new BatchWriter(types, allocator);
        for (int i = 0; compiled && i < BatchWriter.ROWS_BEFORE_COMPILING; i++) {
            writer.write(new GenericRowData(types.size()));
        }
        writer.close();
        return writer;
    }

    private static RowData decimalRow(BigDecimal value, int precision) {
        return GenericRowData.of(DecimalData.fromBigDecimal(value, precision, value.scale()));
    }

    private Object roundTrip(LogicalType type, RowData row) {
        try (BatchWriter writer = new BatchWriter(List.of(type), allocator)) {
            writer.write(row);
            return takeRows(writer).get(0).get(0);
        }
    }

    private static List<RowData> flinkRows(List<List<Object>> rows) {
        return SampleType.toExternal(TYPES, rows).stream().map(TestBatches.toFlink(TYPES)).toList();
    }

    private static List<List<Object>> takeRows(BatchWriter writer) {
        try (Batch batch = writer.take()) {
            return SampleType.fromExternal(batch.types(), TestBatches.hostRows(batch));
        }
    }

    /** A user's function that takes internal values gets this very array. */
    @Test
    void anArrayOfTimestampsHasTheClassOfItsElements() {
        List<LogicalType> types = List.of(new ArrayType(new TimestampType(3)));
        List<Object> row =
                List.of((Object) new LocalDateTime[] {LocalDateTime.parse("2024-01-01T00:00")});

        try (BufferAllocator memory = new RootAllocator();
                Batch batch = TestBatches.onHost(memory, types, List.of(row))) {
            assertThat(((GenericArrayData) new BatchRow(batch).getArray(0)).toObjectArray())
                    .isInstanceOf(TimestampData[].class);
        }
    }
}
