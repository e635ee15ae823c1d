package io.flinkgpu.runtime.engine;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Gathering, filtering, slicing, concatenating, narrowing and marking. */
abstract class CopyContract extends EngineFixture {
    CopyContract(Supplier<TestContext> opener) {
        super(opener);
    }

    @ParameterizedTest
    @EnumSource
    void gathersRowsInAnyOrderAndMoreThanOnce(SampleType sample) {
        for (double nullShare : new double[] {0, 0.3}) {
            List<List<Object>> rows = SampleType.rows(List.of(sample), 1, 300, 100, nullShare);
            List<Integer> numbers = new Random(2).ints(700, 0, rows.size()).boxed().toList();
            Batch result =
                    own(
                            engine.gather(
                                    batch(List.of(sample.type()), rows),
                                    batchOf(INT, numbers).column(0)));
            assertThat(result.types()).containsExactly(sample.type());
            assertInOrder("gathered", rows(result), numbers.stream().map(rows::get).toList());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void gathersNoRows(int count) {
        assertEmpty(own(engine.gather(everyType(count), column(INT))));
    }

    @ParameterizedTest
    @EnumSource
    void widensWhatItHasNarrowed(SampleType sample) {
        for (int seed = 0; seed < 12; seed++) {
            List<List<Object>> rows =
                    SampleType.rows(List.of(sample), seed, seed, 3, seed % 3 / 2.0);
            Column column = batch(List.of(sample.type()), rows).column(0);
            Column restored = own(engine.widen(own(engine.narrow(column)), sample.type()));

            assertThat(restored.type()).isEqualTo(sample.type());
            assertInOrder("restored", singles(values(restored)), rows);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "-128, 127, 1",
        "-129, -129, 2",
        "128, 128, 2",
        "-32768, 32767, 2",
        "-32769, 0, 4",
        "0, 32768, 4",
        "-2147483648, 2147483647, 4",
        "-2147483649, 0, 8",
        "0, 2147483648, 8",
        "-9223372036854775808, 9223372036854775807, 8"
    })
    void narrowsToTheFewestBytesThatHoldTheValues(long least, long greatest, int bytes) {
        Column narrow = own(engine.narrow(column(BIGINT, greatest, null, least)));

        assertThat(PhysicalType.of(narrow.type()).width()).isEqualTo(bytes);
        assertThat(values(own(engine.widen(narrow, BIGINT))))
                .containsExactly(greatest, null, least);
    }

    @Test
    void gathersFromNoColumns() {
        assertThat(own(engine.gather(noColumns(2), column(INT, 1, 0, 1))).rowCount()).isEqualTo(3);
    }

    @ParameterizedTest
    @EnumSource
    void filtersOutFalseAndNull(SampleType sample) {
        List<List<Object>> rows =
                SampleType.rows(List.of(sample, SampleType.BOOLEAN), 3, 700, 100, 0.2);
        Batch batch = batch(List.of(sample.type(), BOOLEAN), rows);
        Batch result = own(engine.filter(batch, batch.column(1)));
        assertThat(result.types()).isEqualTo(batch.types());
        assertInOrder(
                "filtered",
                rows(result),
                rows.stream().filter(row -> Boolean.TRUE.equals(row.get(1))).toList());
    }

    @Test
    void filtersNothingOrEverything() {
        Batch batch = everyType(2);
        assertInOrder(
                "all", rows(own(engine.filter(batch, column(BOOLEAN, true, true)))), rows(batch));
        assertEmpty(own(engine.filter(batch, column(BOOLEAN, false, null))));
        assertEmpty(own(engine.filter(everyType(0), column(BOOLEAN))));
    }

    @Test
    void filtersNoColumns() {
        Column mask = column(BOOLEAN, true, null, false, true);
        assertThat(own(engine.filter(noColumns(4), mask)).rowCount()).isEqualTo(2);
        assertThat(own(engine.filter(noColumns(1), column(BOOLEAN, (Object) null))).rowCount())
                .isZero();
        assertThat(own(engine.filter(noColumns(0), column(BOOLEAN))).rowCount()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void slicesAtAnyOffset(SampleType sample) {
        List<List<Object>> rows = SampleType.rows(List.of(sample), 4, 200, 100, 0.3);
        Batch batch = batch(List.of(sample.type()), rows);
        for (int[] range : new int[][] {{0, 200}, {0, 1}, {3, 70}, {64, 128}, {199, 200}, {9, 9}}) {
            Batch slice = own(engine.slice(batch, range[0], range[1]));
            assertThat(slice.types()).containsExactly(sample.type());
            assertInOrder(Arrays.toString(range), rows(slice), rows.subList(range[0], range[1]));
        }
    }

    @Test
    void slicesNoRowsAndNoColumns() {
        assertEmpty(own(engine.slice(everyType(0), 0, 0)));
        assertEmpty(own(engine.slice(everyType(4), 4, 4)));
        assertThat(own(engine.slice(noColumns(9), 2, 7)).rowCount()).isEqualTo(5);
    }

    @Test
    void aSliceDoesNotKeepItsInput() {
        long before = engine.allocatedBytes();
        Batch large =
                own(Batch.of(engine.constant(new Expression.Literal("text", STRING), 1 << 20)));
        Batch slice = own(engine.slice(large, 10, 12));
        large.close();
        engine.synchronize();
        assertThat(engine.allocatedBytes() - before).isLessThan(1 << 16);
        assertThat(rows(slice)).containsExactly(row("text"), row("text"));
    }

    @ParameterizedTest
    @EnumSource
    void concatenatesBatchesWithAndWithoutNulls(SampleType sample) {
        List<List<Object>> all = new ArrayList<>();
        List<Batch> batches = new ArrayList<>();
        int[] sizes = {0, 5, 67, 0, 1, 130, 3};
        double[] nullShares = {0, 0, 0.4, 0, 1, 0, 0.5};
        for (int i = 0; i < sizes.length; i++) {
            List<List<Object>> rows =
                    SampleType.rows(List.of(sample), i, sizes[i], 50, nullShares[i]);
            all.addAll(rows);
            batches.add(batch(List.of(sample.type()), rows));
        }
        assertInOrder("concatenated", rows(own(engine.concatenate(batches))), all);
    }

    @Test
    void concatenatesOneBatchIntoAResultOfItsOwn() {
        Batch batch = everyType(3);
        List<List<Object>> rows = rows(batch);
        Batch result = own(engine.concatenate(List.of(batch)));
        batch.close();
        assertInOrder("alone", rows(result), rows);
    }

    @Test
    void concatenatesNoRowsAndNoColumns() {
        assertEmpty(own(engine.concatenate(List.of(everyType(0), everyType(0)))));
        assertThat(own(engine.concatenate(List.of(noColumns(2), noColumns(3)))).rowCount())
                .isEqualTo(5);
    }

    @Test
    void aConcatenationHasTheTypesOfItsFirstBatch() {
        List<LogicalType> first = List.of(new DecimalType(12, 2), STRING, new IntType(false));
        List<LogicalType> second = List.of(new DecimalType(5, 2), new CharType(1), INT);
        List<Object> row = row(new BigDecimal("1.50"), "x", null);
        Batch result =
                own(
                        engine.concatenate(
                                List.of(batch(first, List.of()), batch(second, List.of(row)))));
        assertThat(result.types()).isEqualTo(first);
        assertThat(rows(result)).containsExactly(row);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void marksACopyAtRowsThatMayRepeat(boolean value) {
        Column mask = column(BOOLEAN, false, true, false, true, false);
        Column marked = own(engine.setInMask(mask, column(INT, 3, 0, 3, 3, 0, 0, 3), value));
        assertThat(values(marked)).containsExactly(value, true, false, value, false);
        assertThat(values(mask)).containsExactly(false, true, false, true, false);
    }

    @Test
    void marksNoRows() {
        assertThat(values(own(engine.setInMask(column(BOOLEAN, false, true), column(INT), true))))
                .containsExactly(false, true);
        assertThat(values(own(engine.setInMask(column(BOOLEAN), column(INT), true)))).isEmpty();
    }

    private Batch everyType(int count) {
        return batch(SampleType.types(ALL), SampleType.rows(ALL, 5, count, 10, 0.2));
    }

    private void assertEmpty(Batch batch) {
        assertThat(batch.types()).isEqualTo(SampleType.types(ALL));
        assertThat(rows(batch)).isEmpty();
    }
}
