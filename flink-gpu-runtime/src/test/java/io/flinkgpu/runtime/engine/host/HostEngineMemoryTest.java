package io.flinkgpu.runtime.engine.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnTooLongException;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.JoinTable;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.Reduction.Kind;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The host engine at the limits of its memory. */
class HostEngineMemoryTest {
    private static final long CAPACITY = 64L << 20;
    private static final List<SampleType> SAMPLES =
            List.of(
                    SampleType.INT,
                    SampleType.STRING,
                    SampleType.DECIMAL_38,
                    SampleType.BOOLEAN,
                    SampleType.DOUBLE);
    private static final LogicalType STRING = SampleType.STRING.type();
    private static final int ROWS = 3000;

    private final HostEngine engine = new HostEngine(CAPACITY);
    private final Scope scope = new Scope();
    private final Batch batch =
            scope.own(
                    TestBatches.of(
                            engine,
                            SampleType.types(SAMPLES),
                            SampleType.rows(SAMPLES, 1, ROWS, ROWS, 0.02)));

    @AfterEach
    void checkLeaks() {
        scope.close();
        assertThat(engine.allocatedBytes()).isZero();
    }

    @Test
    void copiesLeakNothingWhenAnAllocationFails() {
        Column rows = scope.own(engine.constant(new Literal(5L, new IntType()), ROWS));
        Column mask = scope.own(engine.constant(Literal.of(false), ROWS));
        failAtEachLimit(() -> engine.gather(batch, rows).close());
        failAtEachLimit(() -> engine.filter(batch, batch.column(3)).close());
        failAtEachLimit(() -> engine.slice(batch, 1, ROWS).close());
        failAtEachLimit(() -> engine.concatenate(List.of(batch, batch)).close());
        failAtEachLimit(() -> engine.partition(batch, new int[] {1, 0}, 3).forEach(Batch::close));
        failAtEachLimit(() -> engine.constant(new Literal(null, STRING), ROWS).close());
        failAtEachLimit(() -> engine.constant(new Literal("text", STRING), ROWS).close());
        failAtEachLimit(() -> engine.setInMask(mask, rows, true).close());
    }

    @Test
    void sortingLeaksNothingWhenAnAllocationFails() {
        failAtEachLimit(() -> engine.sortOrder(batch, List.of(new SortKey(1, true, true))).close());
    }

    @Test
    void groupingLeaksNothingWhenAnAllocationFails() {
        List<Reduction> reductions =
                List.of(
                        new Reduction(Kind.COUNT_ROWS, -1, new BigIntType()),
                        new Reduction(Kind.SUM, 0, new IntType()),
                        new Reduction(Kind.MAX, 1, STRING),
                        new Reduction(Kind.SUM_STRICT, 2, SampleType.DECIMAL_38.type()),
                        new Reduction(Kind.SUM, 4, new DoubleType()));
        failAtEachLimit(() -> engine.groupAndReduce(batch, new int[] {0, 1}, reductions).close());
        failAtEachLimit(() -> engine.groupAndReduce(batch, new int[0], reductions).close());
    }

    @Test
    void joiningLeaksNothingWhenAnAllocationFails() {
        Batch keys = scope.own(batch.select(1));
        JoinTable table = scope.own(engine.buildJoinTable(keys, true));
        failAtEachLimit(() -> engine.buildJoinTable(keys, true).close());
        failAtEachLimit(() -> table.match(keys, Integer.MAX_VALUE).orElseThrow().close());
        failAtEachLimit(() -> engine.crossJoin(50, 50).close());
    }

    @Test
    void uploadAndDownloadShareTheEnginesOwnMemory() {
        engine.hostAllocator().setLimit(engine.allocatedBytes());
        assertThat(scope.own(engine.upload(batch)).columns()).isEqualTo(batch.columns());
        assertThat(scope.own(engine.download(batch)).columns()).isEqualTo(batch.columns());
    }

    @Test
    void columnsFromAnotherAllocatorCountOnceUploaded() {
        HostEngine small = new HostEngine(1000);
        assertThatThrownBy(() -> small.upload(batch)).matches(small::isOutOfMemory);
        assertThat(small.allocatedBytes()).isZero();
        assertThat(small.capacityBytes()).isEqualTo(1000);
    }

    @Test
    void stringsPastTheReachOfOffsetsAreOutOfMemory() {
        Literal mebibyte = new Literal("x".repeat(1 << 20), STRING);
        Batch one = scope.own(Batch.of(engine.constant(mebibyte, 1)));
        // 4097 MiB is 1 MiB again in 32 bits.
        for (int copies : new int[] {2048, 4097}) {
            Column rows = scope.own(engine.constant(new Literal(0L, new IntType()), copies));
            assertTooLong(() -> engine.gather(one, rows));
            assertTooLong(() -> engine.concatenate(Collections.nCopies(copies, one)));
            assertTooLong(() -> engine.constant(mebibyte, copies));
        }
    }

    @Test
    void moreRowsThanAnIntHoldsAreOutOfMemory() {
        Batch most = new Batch(List.of(), Integer.MAX_VALUE);
        assertTooLong(() -> engine.concatenate(List.of(most, most)));
    }

    @Test
    void aRowNumberOutOfRangeFailsAndReadsNothing() {
        Column rows = scope.own(engine.constant(new Literal(1L << 30, new IntType()), 1));
        assertThatThrownBy(() -> engine.gather(batch, rows))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    private void assertTooLong(Runnable work) {
        assertThatThrownBy(work::run)
                .isInstanceOf(ColumnTooLongException.class)
                .hasMessageContaining("table.gpu.batch-size")
                .matches(engine::isOutOfMemory);
    }

    /** Raises the limit in steps smaller than any buffer with a bit a row, until the work fits. */
    private void failAtEachLimit(Runnable work) {
        long before = engine.allocatedBytes();
        int failures = 0;
        for (long limit = before; ; limit += ROWS / 10) {
            engine.hostAllocator().setLimit(limit);
            Throwable failure = catchThrowable(work::run);
            assertThat(engine.allocatedBytes())
                    .as("bytes after %d failures", failures)
                    .isEqualTo(before);
            if (failure == null) {
                break;
            }
            assertThat(failure).matches(engine::isOutOfMemory);
            failures++;
        }
        engine.hostAllocator().setLimit(CAPACITY);
        assertThat(failures).isPositive();
    }
}
