package io.flinkgpu.runtime.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.step.Shortage;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.RowAssertions;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Frames over partitions that span batches or outgrow memory, against loops over the rows. */
class WindowStepTest {
    private static final LogicalType INT = new IntType();
    private static final LogicalType BIGINT = new BigIntType();
    private static final List<LogicalType> TYPES = List.of(INT, INT, INT);
    private static final SortKey PARTITION = new SortKey(0, true, true);
    private static final SortKey ORDER = new SortKey(1, false, false);
    private static final int ROWS = 1500;

    /**
     * Whether a row of the partition is in the frame of the current one, by how many rows and how
     * much of the order key it is ahead.
     */
    private record Frame(
            FrameBoundary start, FrameBoundary end, BiPredicate<Integer, Integer> holds) {}

    private static final FrameBoundary FIRST = FrameBoundary.before(List.of(PARTITION));
    private static final FrameBoundary LAST = FrameBoundary.after(List.of(PARTITION));
    private static final List<Frame> FRAMES =
            List.of(
                    new Frame(FIRST, LAST, (rows, key) -> true),
                    new Frame(
                            FIRST,
                            FrameBoundary.after(List.of(PARTITION, ORDER)),
                            (rows, key) -> key <= 0),
                    new Frame(row(3, false), LAST, (rows, key) -> rows >= 3),
                    new Frame(
                            row(-300, false),
                            row(-2, true),
                            (rows, key) -> rows >= -300 && rows <= -2),
                    new Frame(row(500, false), row(500, true), (rows, key) -> rows == 500),
                    new Frame(
                            new FrameBoundary(List.of(PARTITION, ORDER), 7, false),
                            new FrameBoundary(List.of(PARTITION, ORDER), -1, true),
                            (rows, key) -> key >= -7 && key <= 1));

    private static FrameBoundary row(long ahead, boolean after) {
        return new FrameBoundary(List.of(PARTITION, FrameReduction.POSITION), ahead, after);
    }

    static Stream<Arguments> cases() {
        return Arrays.stream(Shortage.values())
                .flatMap(
                        shortage ->
                                IntStream.range(0, FRAMES.size())
                                        .mapToObj(frame -> Arguments.of(shortage, frame)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void worksOnLargePartitionsInChunks(Shortage shortage, int frame) {
        try (TestContext context = shortage.open()) {
            check(context, FRAMES.get(frame), 1);
            assertThat(context.paths()).containsKey(MemoryMetric.CHUNKED_WINDOWS);
        }
    }

    @Tag("gpu")
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void worksOnLargePartitionsInChunksOnCudf(int frame) {
        try (TestContext context = Shortage.onCudf()) {
            check(context, FRAMES.get(frame), 1);
            assertThat(context.paths()).containsKey(MemoryMetric.CHUNKED_WINDOWS);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void streamsSmallPartitions(int frame) {
        try (TestContext context = Shortage.SMALL_SHARE.open()) {
            check(context, FRAMES.get(frame), 90);
            assertThat(context.paths()).isEmpty();
        }
    }

    private static void check(TestContext context, Frame frame, int partitions) {
        Random random = new Random(partitions);
        List<List<Object>> rows =
                Stream.generate(
                                () ->
                                        Arrays.<Object>asList(
                                                random.nextInt(10 * partitions) == 0
                                                        ? null
                                                        : random.nextInt(partitions),
                                                random.nextInt(40),
                                                random.nextInt(3) == 0
                                                        ? null
                                                        : random.nextInt(1000)))
                        .limit(ROWS)
                        .sorted(
                                Comparator.comparing(
                                                (List<Object> row) -> (Integer) row.get(0),
                                                Comparator.nullsFirst(Integer::compare))
                                        .thenComparing(row -> -(int) row.get(1)))
                        .toList();
        List<FrameReduction> calls =
                Stream.of(
                                new Reduction(Reduction.Kind.COUNT_ROWS, -1, BIGINT),
                                new Reduction(Reduction.Kind.SUM, 2, INT),
                                new Reduction(Reduction.Kind.MIN, 2, INT),
                                new Reduction(Reduction.Kind.FIRST, 2, INT),
                                new Reduction(Reduction.Kind.LAST, 2, INT))
                        .map(reduction -> new FrameReduction(frame.start(), frame.end(), reduction))
                        .toList();

        RowAssertions.assertInOrder(
                "partition, order, count, sum, least, first, last",
                StepRuns.run(
                        new WindowStep.Factory(List.of(PARTITION), 2, calls).create(context),
                        context,
                        TYPES,
                        rows,
                        70),
                IntStream.range(0, ROWS)
                        .mapToObj(current -> expected(rows, current, frame))
                        .toList());
    }

    private static List<Object> expected(List<List<Object>> rows, int current, Frame frame) {
        List<Object> own = rows.get(current);
        List<Object> held =
                IntStream.range(0, ROWS)
                        .filter(
                                i ->
                                        Objects.equals(rows.get(i).get(0), own.get(0))
                                                && frame.holds()
                                                        .test(
                                                                i - current,
                                                                (int) own.get(1)
                                                                        - (int) rows.get(i).get(1)))
                        .mapToObj(i -> rows.get(i).get(2))
                        .toList();
        List<Integer> values =
                held.stream().filter(Objects::nonNull).map(Integer.class::cast).toList();
        return Arrays.asList(
                own.get(0),
                own.get(1),
                (long) held.size(),
                values.stream().reduce(Integer::sum).orElse(null),
                values.stream().reduce(Math::min).orElse(null),
                values.stream().findFirst().orElse(null),
                values.stream().reduce((first, second) -> second).orElse(null));
    }
}
