package io.flinkgpu.runtime.sort;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.step.StepFactory;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Offsets and ends that fall before, inside, between and after batches. */
class SortAndLimitStepTest {
    private static final List<LogicalType> TYPES = List.of(new IntType(), new IntType());
    private static final List<List<Object>> ROWS = StepRuns.keyedRows(7, 2000, 50, 0);

    static Stream<Arguments> ranges() {
        return Stream.of(
                Arguments.of(0, 0),
                Arguments.of(0, 7),
                Arguments.of(3, 40),
                Arguments.of(100, 300),
                Arguments.of(1990, 2500),
                Arguments.of(2500, 2600),
                Arguments.of(0, Long.MAX_VALUE));
    }

    @ParameterizedTest
    @MethodSource("ranges")
    void sortGivesTheRangeOfTheWholeOrder(long offset, long end) {
        Comparator<List<Object>> order =
                Comparator.<List<Object>, Integer>comparing(
                                row -> (Integer) row.get(0),
                                Comparator.nullsLast(Comparator.reverseOrder()))
                        .thenComparing(row -> (Integer) row.get(1));
        List<SortKey> keys = List.of(new SortKey(0, false, false), new SortKey(1, true, true));

        assertThat(run(new SortStep.Factory(keys, offset, end)))
                .isEqualTo(ROWS.stream().sorted(order).limit(end).skip(offset).toList());
    }

    @ParameterizedTest
    @MethodSource("ranges")
    void limitGivesTheRangeOfItsInput(long offset, long end) {
        assertThat(run(new LimitStep.Factory(offset, end, true)))
                .isEqualTo(ROWS.stream().limit(end).skip(offset).toList());
    }

    private static List<List<Object>> run(StepFactory<Batch> step) {
        try (TestContext context = TestContext.host(64 << 20, 1024)) {
            context.failAllocations(3, 0.05);
            return StepRuns.run(step.create(context), context, TYPES, ROWS, 100);
        }
    }
}
