package io.flinkgpu.runtime.engine;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.expression.Expression.Call;
import io.flinkgpu.runtime.expression.Expression.ColumnReference;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.signature.Signatures;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How values enter and leave an engine, and how it counts them. */
abstract class MemoryContract extends EngineFixture {
    MemoryContract(Supplier<TestContext> opener) {
        super(opener);
    }

    @ParameterizedTest
    @EnumSource
    void keepsEveryValueThroughUploadAndDownload(SampleType sample) {
        List<Object> nulls = Arrays.asList(null, null, null);
        for (List<Object> values :
                List.of(sample.edges(), sample.edgesAndNull(), nulls, List.of())) {
            Batch batch = batchOf(sample.type(), values);
            assertThat(batch.types()).containsExactly(sample.type());
            assertThat(values(batch.column(0))).isEqualTo(values);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 8, 9, 31, 32, 33, 511, 512, 513, 5000})
    void keepsValidityAcrossWordBoundaries(int count) {
        List<List<Object>> rows = SampleType.rows(ALL, count, count, 50, 0.3);
        assertInOrder("rows", rows(batch(SampleType.types(ALL), rows)), rows);
    }

    @Test
    void keepsAColumnOfEmptyStrings() {
        assertThat(values(column(STRING, "", "", null, ""))).containsExactly("", "", null, "");
    }

    @Test
    void keepsANullInATypeThatIsNotNull() {
        assertThat(values(column(new IntType(false), 1, null))).containsExactly(1, null);
    }

    @Test
    void keepsTheRowCountOfNoColumns() {
        assertThat(own(engine.download(own(engine.upload(noColumns(5))))).rowCount()).isEqualTo(5);
    }

    @Test
    void uploadsFromAnyAllocatorAndOutlivesItsInput() {
        Batch uploaded;
        try (BufferAllocator other = new RootAllocator();
                Batch host = TestBatches.onHost(other, List.of(STRING), List.of(row("kept")))) {
            uploaded = own(engine.upload(host));
        }
        assertThat(rows(uploaded)).containsExactly(row("kept"));
    }

    @Test
    void aDownloadOutlivesItsInputAndIsReadOnAnotherThread() {
        Batch batch = batchOf(STRING, List.of("a", "b"));
        Batch host = own(engine.download(batch));
        batch.close();
        assertThat(CompletableFuture.supplyAsync(() -> TestBatches.hostRows(host)).join())
                .containsExactly(row("a"), row("b"));
    }

    @Test
    void aRetainedColumnOutlivesItsBatch() {
        Batch batch = batchOf(INT, List.of(1, 2));
        Column column = own(batch.column(0).retain());
        batch.close();
        assertThat(values(column)).containsExactly(1, 2);
        assertThat(column.byteSize()).isGreaterThanOrEqualTo(2L * Integer.BYTES);
    }

    @Test
    void anotherThreadReadsAResultAfterSynchronizing() {
        List<List<Object>> rows = SampleType.rows(ALL, 1, 2000, 50, 0.1);
        Batch input = batch(SampleType.types(ALL), rows);
        engine.synchronize();
        Supplier<Batch> work =
                () -> {
                    Batch copy = engine.slice(input, 1, rows.size());
                    engine.synchronize();
                    return copy;
                };
        Batch copy = own(CompletableFuture.supplyAsync(work).join());
        input.close();
        assertInOrder("rows", rows(copy), rows.subList(1, rows.size()));
    }

    @Test
    void countsTheBytesInUse() {
        long before = engine.allocatedBytes();
        Column column = own(engine.constant(new Literal(1L, BIGINT), 1 << 17));
        assertThat(column.byteSize()).isBetween(1L << 20, 2L << 20);
        assertThat(engine.allocatedBytes() - before).isBetween(1L << 20, 2L << 20);
        assertThat(engine.capacityBytes()).isGreaterThanOrEqualTo(engine.allocatedBytes());
    }

    @Test
    void otherFailuresAreNotOutOfMemory() {
        assertThat(engine.isOutOfMemory(new IllegalStateException("other"))).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void repeatsAConstant(SampleType sample) {
        for (Object value : sample.edgesAndNull()) {
            for (int count : new int[] {0, 1, 35}) {
                Column column = own(engine.constant(literal(value, sample.type()), count));
                assertThat(column.type()).isEqualTo(sample.type());
                assertThat(values(column))
                        .as("%d times %s", count, value)
                        .isEqualTo(Collections.nCopies(count, value));
            }
        }
    }

    @Test
    void evaluatesAColumnReference() {
        Batch batch = batch(List.of(INT, STRING), List.of(row(1, "a"), row(2, null)));
        Column column = own(engine.evaluate(new ColumnReference(1, STRING), batch).orElseThrow());
        batch.close();
        assertThat(values(column)).containsExactly("a", null);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void evaluatesALiteralOverNoColumns(int count) {
        Column column = own(engine.evaluate(new Literal(7L, INT), noColumns(count)).orElseThrow());
        assertThat(values(column)).isEqualTo(Collections.nCopies(count, 7));
    }

    @Test
    void givesFlinksResultOrDeclines() {
        Optional<Column> sum = evaluate("+", List.of(row(Integer.MAX_VALUE, 1), row(null, 2)));
        assertThat(sum.map(this::values))
                .isIn(Optional.empty(), Optional.of(Arrays.asList(Integer.MIN_VALUE, null)));
    }

    @Test
    void declinesWhereFlinkRaisesAnError() {
        assertThat(evaluate("/", List.of(row(4, 2), row(1, 0)))).isEmpty();
    }

    private Optional<Column> evaluate(String function, List<List<Object>> rows) {
        Call call =
                new Call(
                        function,
                        List.of(new ColumnReference(0, INT), new ColumnReference(1, INT)),
                        INT);
        assumeTrue(
                engine.kind() == EngineKind.HOST || Signatures.unsupportedReason(call).isEmpty(),
                "no kernel");
        return engine.evaluate(call, batch(List.of(INT, INT), rows)).map(this::own);
    }

    private static Literal literal(Object value, LogicalType type) {
        if (value == null) {
            return new Literal(null, type);
        }
        Serializable stored =
                switch (type.getTypeRoot()) {
                    case TINYINT, SMALLINT, INTEGER, BIGINT ->
                            Long.valueOf(((Number) value).longValue());
                    case FLOAT, DOUBLE -> Double.valueOf(((Number) value).doubleValue());
                    case DATE -> Long.valueOf(((LocalDate) value).toEpochDay());
                    case TIME_WITHOUT_TIME_ZONE ->
                            Long.valueOf(((LocalTime) value).toNanoOfDay() / 1_000_000);
                    case INTERVAL_YEAR_MONTH -> Long.valueOf(((Period) value).toTotalMonths());
                    case INTERVAL_DAY_TIME -> Long.valueOf(((Duration) value).toMillis());
                    case DECIMAL -> ((BigDecimal) value).unscaledValue();
                    case TIMESTAMP_WITHOUT_TIME_ZONE ->
                            nanoseconds(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
                    case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> nanoseconds((Instant) value);
                    case VARBINARY -> HexFormat.of().parseHex((String) value);
                    default -> (Serializable) value;
                };
        return new Literal(stored, type);
    }

    private static BigInteger nanoseconds(Instant instant) {
        return BigInteger.valueOf(instant.getEpochSecond())
                .multiply(BigInteger.TEN.pow(9))
                .add(BigInteger.valueOf(instant.getNano()));
    }
}
