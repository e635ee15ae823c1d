package io.flinkgpu.runtime.expand;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.calc.CalcStep;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.expression.PlannedExpression;
import io.flinkgpu.runtime.step.Shortage;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.RowAssertions;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Steps whose output is far larger than the memory that they have. */
class ExpandingStepsTest {
    private static final LogicalType INT = new IntType();

    @ParameterizedTest
    @EnumSource
    void replicatesEachRowInOrder(Shortage shortage) {
        try (TestContext context = shortage.open()) {
            checkReplicates(context);
        }
    }

    @Tag("gpu")
    @Test
    void replicatesEachRowInOrderOnCudf() {
        try (TestContext context = Shortage.onCudf()) {
            checkReplicates(context);
        }
    }

    private static void checkReplicates(TestContext context) {
        List<List<Object>> rows =
                IntStream.range(0, 60)
                        .mapToObj(i -> List.<Object>of(i, i == 33 ? 3000L : i < 25 ? 0L : i % 4))
                        .toList();

        List<List<Object>> copies =
                StepRuns.run(
                        new ReplicateStep.Factory(1).create(context),
                        context,
                        List.of(INT, new BigIntType()),
                        rows,
                        20);

        RowAssertions.assertInOrder(
                "a row and its copies left",
                copies.stream()
                        .map(copy -> List.of(copy.get(0), (long) copy.get(2) - (long) copy.get(3)))
                        .toList(),
                rows.stream()
                        .flatMap(
                                row ->
                                        LongStream.iterate(
                                                        (long) row.get(1),
                                                        left -> left > 0,
                                                        left -> left - 1)
                                                .mapToObj(left -> List.of(row.get(0), left)))
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void unnestsBesideWideRows(Shortage shortage) {
        try (TestContext context = shortage.open()) {
            checkUnnests(context);
        }
    }

    @Tag("gpu")
    @Test
    void unnestsBesideWideRowsOnCudf() {
        try (TestContext context = Shortage.onCudf()) {
            checkUnnests(context);
            assertThat(context.hostEvaluatedRows()).isZero();
        }
    }

    private static void checkUnnests(TestContext context) {
        String wide = "w".repeat(200);
        List<List<Object>> rows =
                List.of(
                        Arrays.asList("null", null),
                        List.of(wide, IntStream.range(0, 300).boxed().toArray(Integer[]::new)),
                        List.of("empty", new Integer[0]),
                        List.of("hole", new Integer[] {null, 7}));
        List<List<Object>> expected = new ArrayList<>(List.of(Arrays.asList("null", null, null)));
        IntStream.range(0, 300).forEach(i -> expected.add(List.of(wide, i, i + 1)));
        expected.addAll(
                List.of(
                        Arrays.asList("empty", null, null),
                        Arrays.asList("hole", null, 1),
                        List.of("hole", 7, 2)));

        RowAssertions.assertInOrder(
                "a row, an element and its ordinal",
                StepRuns.run(
                        new UnnestStep.Factory(
                                        1,
                                        new UnnestSpec(
                                                new ArrayType(INT),
                                                List.of(INT, INT),
                                                List.of(0, 1),
                                                true,
                                                true))
                                .create(context),
                        context,
                        List.of(VarCharType.STRING_TYPE, new ArrayType(INT)),
                        rows,
                        3),
                expected);
    }

    @Test
    void dividesABatchOfTinyElementsBeforeMemoryRunsOut() {
        int batchBytes = 64 << 10;
        LogicalType tiny = new TinyIntType();
        Byte[] elements = Collections.nCopies(500, (byte) 7).toArray(Byte[]::new);
        List<Integer> sizes = new ArrayList<>();
        try (TestContext context = TestContext.host(64 << 20, batchBytes);
                Step<Batch> step =
                        new UnnestStep.Factory(
                                        0,
                                        new UnnestSpec(
                                                new ArrayType(tiny),
                                                List.of(tiny),
                                                List.of(0),
                                                false,
                                                false))
                                .create(context)) {
            step.add(
                    TestBatches.of(
                            context.engine(),
                            List.of(new ArrayType(tiny)),
                            Collections.nCopies(100, List.of((Object) elements))));
            for (Batch next = step.next(); next != null; next = step.next()) {
                sizes.add(next.rowCount());
                next.close();
            }
        }

        assertThat(sizes).allMatch(size -> size <= batchBytes / 32);
        assertThat(sizes.stream().mapToInt(size -> size).sum()).isEqualTo(50_000);
    }

    @ParameterizedTest
    @EnumSource
    void expandsEachRowThroughEveryProjection(Shortage shortage) {
        List<List<Object>> rows = StepRuns.keyedRows(1, 2000, 9, 0);
        List<ExpandStep.Projection> projections =
                IntStream.range(0, 2)
                        .mapToObj(
                                column ->
                                        new ExpandStep.Projection(
                                                new CalcStep.Factory(
                                                        null,
                                                        new int[] {column},
                                                        List.of(PlannedExpression.column(0, INT))),
                                                1 + 2 * column))
                        .toList();
        try (TestContext context = shortage.open()) {
            RowAssertions.assertInAnyOrder(
                    "the first column, and three times the second",
                    StepRuns.run(
                            new ExpandStep.Factory(projections).create(context),
                            context,
                            List.of(INT, INT),
                            rows,
                            300),
                    rows.stream()
                            .flatMap(row -> IntStream.of(0, 1, 1, 1).mapToObj(row::get))
                            .map(Collections::singletonList)
                            .toList());
        }
    }
}
