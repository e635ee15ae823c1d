package io.flinkgpu.runtime.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.HyperLogLog;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.table.runtime.functions.aggregate.BatchApproxCountDistinctAggFunctions.IntApproxCountDistinctAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.PercentileAggFunction.MultiPercentileAggFunction;
import org.apache.flink.table.runtime.functions.aggregate.PercentileAggFunction.PercentileAccumulator;
import org.apache.flink.table.runtime.functions.aggregate.hyperloglog.HllBuffer;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Estimates and percentiles against Flink's functions, and groups that outgrow the memory. */
class AggregateFinisherTest {
    private static final LogicalType INT = new IntType();
    private static final List<Double> FRACTIONS = List.of(0.5, 0.0, 1.0, 0.999, 0.0001, 0.37);

    /** Flink counts linearly up to about 41,000, and corrects a bias up to about 82,000. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 700, 11_200, 11_500, 40_000, 43_000, 100_000})
    void estimatesAsFlinkDoes(int count) throws Exception {
        IntApproxCountDistinctAggFunction flinks = new IntApproxCountDistinctAggFunction();
        HllBuffer buffer = flinks.createAccumulator();
        for (int value = 0; value < count; value++) {
            flinks.accumulate(buffer, value);
        }
        List<List<Object>> rows = IntStream.range(0, count).mapToObj(List::<Object>of).toList();
        try (TestContext context = TestContext.host()) {
            List<List<Object>> groups =
                    run(
                            context,
                            new AggregateStep.Factory(
                                    AggregateStep.Phase.COMPLETE,
                                    List.of(INT),
                                    new int[0],
                                    List.of(
                                            new Reduction(
                                                    Reduction.Kind.REGISTERS, 0, HyperLogLog.TYPE)),
                                    List.of(new AggregateFinisher.DistinctCount(0))),
                            rows,
                            500);

            assertThat(groups)
                    .singleElement()
                    .extracting(row -> row.get(1))
                    .isEqualTo(flinks.getValue(buffer));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void findsThePercentilesOfAGroupThatIsLargerThanTheEngine(int keyCount) throws Exception {
        assertPercentilesOfLargeGroup(() -> TestContext.host(384 << 10, 16 << 10), keyCount, 500);
    }

    @Tag("gpu")
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void findsThoseOfAGroupThatIsLargerThanItsShareOfAGpu(int keyCount) throws Exception {
        assertPercentilesOfLargeGroup(() -> TestContext.cudf(16 << 10), keyCount, 6000);
    }

    private static void assertPercentilesOfLargeGroup(
            Supplier<TestContext> opener, int keyCount, int batchRows) throws Exception {
        Random random = new Random(keyCount);
        MultiPercentileAggFunction flinks =
                new MultiPercentileAggFunction(new DoubleType(), new BigIntType());
        PercentileAccumulator buffer = flinks.createAccumulator();
        List<Object> values = new ArrayList<>(SampleType.DOUBLE.edgesAndNull());
        random.doubles(60_000, -1, 1)
                .forEach(value -> values.add(value < 0 ? value : Math.rint(value * 500)));
        List<List<Object>> rows = new ArrayList<>();
        for (Object value : values) {
            long frequency = 1 + random.nextInt(3);
            rows.add(Arrays.asList(7, frequency, value));
            flinks.accumulate(buffer, value, FRACTIONS.toArray(Double[]::new), frequency);
        }
        try (TestContext context = opener.get().withShare(128 << 10)) {
            context.failAllocations(keyCount, 0.02);

            List<List<Object>> groups =
                    run(
                            context,
                            new AggregateStep.Factory(
                                    AggregateStep.Phase.COMPLETE,
                                    List.of(INT, new BigIntType(), new DoubleType()),
                                    new int[keyCount],
                                    List.of(
                                            new Reduction(
                                                    Reduction.Kind.HISTOGRAM,
                                                    2,
                                                    AggregateFinisher.Percentiles.HISTOGRAM),
                                            new Reduction(
                                                    Reduction.Kind.COUNT_ROWS,
                                                    -1,
                                                    new BigIntType())),
                                    List.of(
                                            new AggregateFinisher.Percentiles(
                                                    keyCount, FRACTIONS))),
                            rows,
                            batchRows);

            assertThat(groups).hasSize(1);
            assertThat(groups.get(0).get(keyCount + 1)).isEqualTo((long) rows.size());
            assertThat(groups.get(0).subList(keyCount + 2, keyCount + 2 + FRACTIONS.size()))
                    .containsExactly((Object[]) flinks.getValue(buffer));
            assertThat(context.paths()).doesNotContainKey(MemoryMetric.REPARTITIONS);
        }
    }

    @Test
    void mergesALongListInOrderAndCopiesEachElementOnlyAFewTimes() {
        LogicalType array = new ArrayType(INT);
        Reduction lists = new Reduction(Reduction.Kind.MERGED_LISTS, 0, array);
        Integer[] all = IntStream.range(0, 40_000).boxed().toArray(Integer[]::new);
        try (TestContext context = TestContext.host(64 << 20, 1 << 10).withShare(4 << 10);
                BatchQueue partials = new BatchQueue()) {
            for (int from = 0; from < all.length; from += 100) {
                List<Object> row =
                        Collections.singletonList(Arrays.copyOfRange(all, from, from + 100));
                partials.add(
                        context.memory()
                                .hold(
                                        TestBatches.of(
                                                context.engine(), List.of(array), List.of(row))));
            }
            long bytes = partials.byteSize();
            AtomicLong merged = new AtomicLong();
            OversizedGroup group =
                    new OversizedGroup(
                            rows -> {
                                merged.addAndGet(rows.byteSize());
                                return context.engine()
                                        .groupAndReduce(rows, new int[0], List.of(lists));
                            },
                            List.of(),
                            context);

            try (Batch result = group.merge(partials)) {
                assertThat(TestBatches.rows(context.engine(), result).get(0).get(0)).isEqualTo(all);
            }
            assertThat(merged.get()).isLessThan(3 * bytes);
        }
    }

    private static List<List<Object>> run(
            TestContext context,
            AggregateStep.Factory plan,
            List<List<Object>> rows,
            int batchRows) {
        return StepRuns.run(plan.create(context), context, plan.inputTypes(), rows, batchRows);
    }
}
