package io.flinkgpu.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;

/**
 * Batches whose timestamps fit 64 bits, beside batches of the same column whose timestamps do not.
 */
abstract class TimestampContract extends EngineFixture {
    private static final LogicalType TIMESTAMP = SampleType.TIMESTAMP_9.type();
    private static final LocalDateTime FIRST_NARROW =
            LocalDateTime.parse("1677-09-21T00:12:43.145224192");
    private static final LocalDateTime BEFORE_1970 =
            LocalDateTime.parse("1969-12-31T23:59:59.999999999");
    private static final LocalDateTime LAST_NARROW =
            LocalDateTime.parse("2262-04-11T23:47:16.854775807");
    private static final List<LocalDateTime> NARROW =
            Arrays.asList(null, FIRST_NARROW, BEFORE_1970, LAST_NARROW);
    private static final List<LocalDateTime> WIDE =
            Arrays.asList(
                    null,
                    FIRST_NARROW.minusNanos(1),
                    BEFORE_1970,
                    LAST_NARROW,
                    LAST_NARROW.plusNanos(1));
    private static final List<SortKey> ASCENDING = List.of(new SortKey(0, true, true));

    TimestampContract(Supplier<TestContext> opener) {
        super(opener);
    }

    @Test
    void onlyTheDeviceHalvesTheirSize() {
        long bytes = batchOf(TIMESTAMP, Collections.nCopies(1000, LAST_NARROW)).byteSize();

        assertThat(bytes).isEqualTo(engine.kind() == EngineKind.CUDF ? 8000 : 16_000);
    }

    @Test
    void concatenates() {
        Batch constant =
                own(
                        Batch.of(
                                engine.constant(
                                        new Expression.Literal(BigInteger.ONE.negate(), TIMESTAMP),
                                        1)));

        Batch all =
                own(
                        engine.concatenate(
                                List.of(
                                        batchOf(TIMESTAMP, NARROW),
                                        batchOf(TIMESTAMP, WIDE),
                                        constant)));

        assertThat(values(all.column(0)))
                .isEqualTo(
                        Stream.of(NARROW, WIDE, List.of(BEFORE_1970))
                                .flatMap(List::stream)
                                .toList());
    }

    @Test
    void joins() {
        JoinTable table = own(engine.buildJoinTable(batchOf(TIMESTAMP, NARROW), false));

        assertThat(pairs(own(table.match(batchOf(TIMESTAMP, WIDE), 10).orElseThrow())))
                .containsExactlyInAnyOrder(row(2, 2), row(3, 3));
    }

    @Test
    void partitionsAlike() {
        assertThat(partitionOf(BEFORE_1970, NARROW)).isEqualTo(partitionOf(BEFORE_1970, WIDE));
        assertThat(partitionOf(LAST_NARROW, NARROW)).isEqualTo(partitionOf(LAST_NARROW, WIDE));
    }

    @Test
    void locatesAlsoBeyond64Bits() {
        Batch narrow = batchOf(TIMESTAMP, NARROW);

        assertThat(
                        rowNumbers(
                                own(
                                        engine.findBoundaries(
                                                batchOf(TIMESTAMP, WIDE),
                                                narrow,
                                                FrameBoundary.after(ASCENDING)))))
                .containsExactly(1, 2, 3, 4);
        assertThat(
                        rowNumbers(
                                own(
                                        engine.findBoundaries(
                                                narrow,
                                                narrow,
                                                new FrameBoundary(ASCENDING, 1, false)))))
                .containsExactly(0, 2, 3, 4);
    }

    @Test
    void groupsAndReduces() {
        Batch narrow = batchOf(TIMESTAMP, NARROW);
        List<Reduction> ends =
                List.of(
                        new Reduction(Reduction.Kind.MIN, 0, TIMESTAMP),
                        new Reduction(Reduction.Kind.MAX, 0, TIMESTAMP));

        assertThat(rows(own(engine.groupAndReduce(narrow, new int[0], ends))))
                .containsExactly(row(FIRST_NARROW, LAST_NARROW));
        assertThat(rows(own(engine.groupAndReduce(narrow, new int[] {0}, ends))))
                .containsExactlyInAnyOrderElementsOf(
                        NARROW.stream().map(time -> row(time, time, time)).toList());
    }

    private int partitionOf(LocalDateTime time, List<LocalDateTime> batch) {
        List<Batch> parts = engine.partition(batchOf(TIMESTAMP, batch), new int[] {0}, 61);
        parts.forEach(this::own);
        return IntStream.range(0, parts.size())
                .filter(i -> values(parts.get(i).column(0)).contains(time))
                .findFirst()
                .orElseThrow();
    }
}
