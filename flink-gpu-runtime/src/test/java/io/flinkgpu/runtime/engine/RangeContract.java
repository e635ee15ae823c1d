package io.flinkgpu.runtime.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Reduction.Kind;
import io.flinkgpu.runtime.testing.RowAssertions;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Places in sorted rows, reductions over ranges, and the reductions that heed order or pool
 * samples.
 */
abstract class RangeContract extends EngineFixture {
    private static final int ROWS = 300;

    RangeContract(Supplier<TestContext> opener) {
        super(opener);
    }

    @Test
    void countsUp() {
        assertThat(values(own(engine.sequence((1L << 32) - 1, 3))))
                .containsExactly(4294967295L, 4294967296L, 4294967297L);
        assertThat(values(own(engine.sequence(5, 0)))).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"FLOAT", "DOUBLE"})
    void locatesEqualKeys(SampleType sample) {
        List<SampleType> samples = List.of(SampleType.BOOLEAN, sample);
        for (int variant = 0; variant < 4; variant++) {
            List<SortKey> keys =
                    List.of(
                            new SortKey(0, true, true),
                            new SortKey(1, variant < 2, variant % 2 == 0));
            Comparator<List<Object>> order =
                    SortContract.comparator(keys.get(0))
                            .thenComparing(SortContract.comparator(keys.get(1)));
            List<List<Object>> source =
                    SampleType.rows(samples, 1, 100, 30, 0.1).stream().sorted(order).toList();
            List<List<Object>> rows =
                    SampleType.rows(samples, 2, 60, 30, 0.1).stream().sorted(order).toList();
            for (FrameBoundary boundary :
                    List.of(FrameBoundary.before(keys), FrameBoundary.after(keys))) {
                int limit = boundary.after() ? 1 : 0;
                assertThat(
                                locate(
                                        batch(SampleType.types(samples), source),
                                        batch(SampleType.types(samples), rows),
                                        boundary))
                        .as("%s", boundary)
                        .isEqualTo(
                                rows.stream()
                                        .map(
                                                row ->
                                                        (int)
                                                                source.stream()
                                                                        .filter(
                                                                                other ->
                                                                                        order
                                                                                                        .compare(
                                                                                                                other,
                                                                                                                row)
                                                                                                < limit)
                                                                        .count())
                                        .toList());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"INT", "BIGINT", "DATE", "DECIMAL_7", "DECIMAL_38", "TIMESTAMP_9"})
    void shiftsTheLastKey(SampleType sample) {
        Batch batch =
                batchOf(
                        sample.type(),
                        Stream.of(null, -3, -1, -1, 0, 2)
                                .map(units -> units == null ? null : value(sample, units))
                                .toList());
        List<SortKey> keys = List.of(new SortKey(0, true, true));
        assertThat(locate(batch, batch, new FrameBoundary(keys, -2, false)))
                .containsExactly(0, 1, 1, 1, 2, 4);
        assertThat(locate(batch, batch, new FrameBoundary(keys, 2, true)))
                .containsExactly(1, 4, 5, 5, 6, 6);
        assertThat(locate(batch, batch, new FrameBoundary(keys, 1L << 40, false)))
                .containsExactly(0, 6, 6, 6, 6, 6);
    }

    private static Object value(SampleType sample, int units) {
        return switch (sample) {
            case INT -> units;
            case BIGINT -> (long) units;
            case DATE -> LocalDate.ofEpochDay(units);
            case TIMESTAMP_9 -> LocalDate.EPOCH.atStartOfDay().plusNanos(units);
            default -> BigDecimal.valueOf(units, ((DecimalType) sample.type()).getScale());
        };
    }

    @Test
    void locatesWithoutKeysOrRows() {
        List<SortKey> keys = List.of(new SortKey(0, true, true));
        Batch none = batchOf(INT, List.of());
        Batch two = batchOf(INT, List.of(1, 2));
        assertThat(locate(noColumns(3), noColumns(2), FrameBoundary.before(List.of())))
                .containsExactly(0, 0);
        assertThat(locate(noColumns(3), noColumns(2), FrameBoundary.after(List.of())))
                .containsExactly(3, 3);
        assertThat(locate(none, two, FrameBoundary.after(keys))).containsExactly(0, 0);
        assertThat(locate(two, none, FrameBoundary.after(keys))).isEmpty();
    }

    private List<Integer> locate(Batch source, Batch rows, FrameBoundary boundary) {
        return rowNumbers(own(engine.findBoundaries(source, rows, boundary)));
    }

    @ParameterizedTest
    @EnumSource
    void choosesAValueOfEachRange(SampleType sample) {
        for (double nullShare : new double[] {0, 0.4, 1}) {
            List<Object> values = draw(sample, nullShare);
            checkRanges(
                    sample.type(),
                    values,
                    Kind.MIN,
                    sample.type(),
                    range -> present(range).min(SampleType::compare).orElse(null));
            checkRanges(
                    sample.type(),
                    values,
                    Kind.MAX,
                    sample.type(),
                    range ->
                            present(range)
                                    .max(
                                            Comparator.comparing(RangeContract::isNotNan)
                                                    .thenComparing(SampleType::compare))
                                    .orElse(null));
            checkRanges(
                    sample.type(),
                    values,
                    Kind.FIRST,
                    sample.type(),
                    range -> present(range).findFirst().orElse(null));
            checkRanges(
                    sample.type(),
                    values,
                    Kind.LAST,
                    sample.type(),
                    range -> present(range).reduce((first, second) -> second).orElse(null));
        }
    }

    private static boolean isNotNan(Object value) {
        return !value.equals(Double.NaN) && !value.equals(Float.NaN);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.4, 1})
    void countsAndSumsIntegersInRanges(double nullShare) {
        List<Object> values = draw(SampleType.INT, nullShare);
        checkRanges(INT, values, Kind.COUNT_ROWS, BIGINT, range -> (long) range.size());
        checkRanges(INT, values, Kind.COUNT, BIGINT, range -> present(range).count());
        checkRanges(
                INT,
                values,
                Kind.SUM,
                INT,
                range -> present(range).map(Integer.class::cast).reduce(Integer::sum).orElse(null));
        checkRanges(
                INT,
                values,
                Kind.SUM_FROM_ZERO,
                BIGINT,
                range -> present(range).mapToLong(value -> (int) value).sum());
        checkRanges(
                BIGINT,
                draw(SampleType.BIGINT, nullShare),
                Kind.SUM_FROM_ZERO,
                BIGINT,
                range -> present(range).mapToLong(value -> (long) value).sum());
    }

    @ParameterizedTest
    @EnumSource(names = {"DECIMAL_7", "DECIMAL_18", "DECIMAL_19", "DECIMAL_38"})
    void sumsDecimalsInRanges(SampleType sample) {
        int scale = ((DecimalType) sample.type()).getScale();
        Function<List<Object>, Object> sum =
                range -> {
                    BigDecimal total =
                            present(range)
                                    .map(BigDecimal.class::cast)
                                    .reduce(BigDecimal.valueOf(0, scale), BigDecimal::add);
                    return total.precision() > 38 ? null : total;
                };
        for (double nullShare : new double[] {0, 0.1, 1}) {
            List<Object> values = draw(sample, nullShare);
            LogicalType wide = new DecimalType(38, scale);
            checkRanges(sample.type(), values, Kind.SUM_FROM_ZERO, wide, sum);
            checkRanges(
                    sample.type(),
                    values,
                    Kind.SUM,
                    wide,
                    range -> present(range).findAny().isEmpty() ? null : sum.apply(range));
            checkRanges(
                    sample.type(),
                    values,
                    Kind.SUM_STRICT,
                    wide,
                    range -> present(range).count() < range.size() ? null : sum.apply(range));
        }
    }

    /** These add up exactly, in any order. */
    @Test
    void sumsFloatsInRangesAndForgetsThoseThatLeft() {
        Random random = new Random(4);
        List<Double> pool = Arrays.asList(null, null, -0.0, -0.0, -0.0, 0.5, -3.0, 7.25);
        List<Object> doubles =
                new ArrayList<>(
                        Stream.generate(() -> pool.get(random.nextInt(pool.size())))
                                .limit(ROWS)
                                .toList());
        doubles.set(ROWS / 2, Double.POSITIVE_INFINITY);
        checkRanges(
                DOUBLE,
                doubles,
                Kind.SUM,
                DOUBLE,
                range -> present(range).map(Double.class::cast).reduce(Double::sum).orElse(null));
        List<Object> floats =
                doubles.stream()
                        .<Object>map(value -> value == null ? null : ((Double) value).floatValue())
                        .toList();
        LogicalType narrow = new FloatType();
        checkRanges(
                narrow,
                floats,
                Kind.SUM_FROM_ZERO,
                narrow,
                range -> present(range).map(Float.class::cast).reduce(0f, Float::sum));
        checkRanges(
                narrow,
                floats,
                Kind.SUM_FROM_ZERO,
                DOUBLE,
                range ->
                        present(range)
                                .map(value -> (double) (float) value)
                                .reduce(0.0, Double::sum));
    }

    @Test
    void reducesNoRangesAndRangesOfNoRows() {
        Reduction least = new Reduction(Kind.MIN, 0, INT);
        assertThat(
                        values(
                                own(
                                        engine.reduceRanges(
                                                batchOf(INT, List.of(1)),
                                                column(INT),
                                                column(INT),
                                                least))))
                .isEmpty();
        assertThat(
                        values(
                                own(
                                        engine.reduceRanges(
                                                batchOf(INT, List.of()),
                                                column(INT, 0),
                                                column(INT, 0),
                                                least))))
                .containsOnlyNulls()
                .hasSize(1);
    }

    private static List<Object> draw(SampleType sample, double nullShare) {
        return SampleType.rows(List.of(sample), 5, ROWS, 50, nullShare).stream()
                .map(row -> row.get(0))
                .toList();
    }

    private static Stream<Object> present(List<Object> range) {
        return range.stream().filter(Objects::nonNull);
    }

    /**
     * Over ranges that are short, empty and reversed, and over ranges that grow to the whole
     * column.
     */
    private void checkRanges(
            LogicalType type,
            List<Object> values,
            Kind kind,
            LogicalType resultType,
            Function<List<Object>, Object> oracle) {
        Random random = new Random(6);
        int[] ends = random.ints(ROWS / 2, 0, ROWS + 1).sorted().toArray();
        ends[ends.length - 1] = ROWS;
        Batch batch = batchOf(type, values);
        for (int[] starts :
                List.of(
                        random.ints(ends.length, 0, ROWS + 1).sorted().toArray(),
                        new int[ends.length])) {
            Column result =
                    own(
                            engine.reduceRanges(
                                    batch,
                                    integers(starts),
                                    integers(ends),
                                    new Reduction(
                                            kind, kind == Kind.COUNT_ROWS ? -1 : 0, resultType)));
            List<Object> actual = values(result);
            RowAssertions.assertInOrder(
                    kind + " of " + type + " as start, end, result",
                    IntStream.range(0, actual.size())
                            .mapToObj(i -> row(starts[i], ends[i], actual.get(i)))
                            .toList(),
                    IntStream.range(0, ends.length)
                            .mapToObj(
                                    i ->
                                            row(
                                                    starts[i],
                                                    ends[i],
                                                    oracle.apply(
                                                            values.subList(
                                                                    starts[i],
                                                                    Math.max(starts[i], ends[i])))))
                            .toList());
        }
    }

    private Column integers(int[] values) {
        return batchOf(INT, Arrays.stream(values).boxed().toList()).column(0);
    }

    @Test
    void keepsTheFirstAndLastValueOfEachGroup() {
        Batch batch =
                batch(
                        List.of(INT, STRING),
                        List.of(
                                row(1, null),
                                row(1, "m"),
                                row(2, null),
                                row(1, "z"),
                                row(1, "a"),
                                row(1, null)));
        List<Reduction> ends =
                List.of(new Reduction(Kind.FIRST, 1, STRING), new Reduction(Kind.LAST, 1, STRING));
        assertThat(rows(own(engine.groupAndReduce(batch, new int[] {0}, ends))))
                .containsExactlyInAnyOrder(row(1, "m", "a"), row(2, null, null));
        assertThat(rows(own(engine.groupAndReduce(batch, new int[0], ends))))
                .containsExactly(row("m", "a"));
    }

    @Test
    void joinsTheStringsOfEachGroupInOrder() {
        List<LogicalType> types = List.of(INT, STRING, STRING);
        Batch batch =
                batch(
                        types,
                        List.of(
                                row(1, "--", ""),
                                row(2, "--", null),
                                row(null, "--", "é"),
                                row(1, "--", "z"),
                                row(1, "--", null),
                                row(3, "--", ""),
                                row(1, "--", "a")));
        List<Reduction> join = List.of(new Reduction(Kind.JOIN, 2, STRING));
        assertThat(rows(own(engine.groupAndReduce(batch, new int[] {0}, join))))
                .containsExactlyInAnyOrder(
                        row(1, "--z--a"), row(2, null), row(3, ""), row(null, "é"));
        assertThat(rows(own(engine.groupAndReduce(batch, new int[0], join))))
                .containsExactly(row("--é--z----a"));
        assertThat(
                        values(
                                own(engine.groupAndReduce(
                                                batch(types, List.of()), new int[0], join))
                                        .column(0)))
                .containsOnlyNulls()
                .hasSize(1);
    }

    @Test
    void poolsSamples() {
        List<LogicalType> types = List.of(STRING, BIGINT, DOUBLE, DOUBLE);
        List<Reduction> pool =
                List.of(
                        new Reduction(Kind.POOLED_MEAN, 2, DOUBLE),
                        new Reduction(Kind.POOLED_SQUARES, 3, DOUBLE));
        List<List<Object>> large =
                List.of(
                        row(null, 3L, 1e15, 2.0),
                        row(null, 0L, null, null),
                        row(null, 1L, 1e15 + 4, 0.0));
        List<List<Object>> rows = new ArrayList<>(large);
        rows.addAll(Collections.nCopies(3, row("equal", 1L, 0.1, 0.0)));
        rows.addAll(
                List.of(
                        row("none", 0L, null, null),
                        row("nan", 1L, Double.NaN, 0.0),
                        row("nan", 1L, 1.0, 0.0)));

        assertThat(rows(own(engine.groupAndReduce(batch(types, rows), new int[] {0}, pool))))
                .containsExactlyInAnyOrder(
                        row(null, 1e15 + 1, 14.0),
                        row("equal", 0.1, 0.0),
                        row("none", null, null),
                        row("nan", Double.NaN, Double.NaN));
        assertThat(rows(own(engine.groupAndReduce(batch(types, large), new int[0], pool))))
                .containsExactly(row(1e15 + 1, 14.0));
        assertThat(rows(own(engine.groupAndReduce(batch(types, List.of()), new int[0], pool))))
                .containsExactly(row(null, null));
    }
}
