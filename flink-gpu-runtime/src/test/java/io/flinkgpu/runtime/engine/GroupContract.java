package io.flinkgpu.runtime.engine;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInAnyOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Reduction.Kind;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups, and the reductions that count or choose. */
abstract class GroupContract extends EngineFixture {
    private static final Reduction COUNT_ROWS = new Reduction(Kind.COUNT_ROWS, -1, BIGINT);

    GroupContract(Supplier<TestContext> opener) {
        super(opener);
    }

    @ParameterizedTest
    @EnumSource
    void groupsByOneKey(SampleType sample) {
        assertCounts(List.of(sample, SampleType.INT), 4000, 1000, 0, 0);
        assertCounts(List.of(sample, SampleType.INT), 4000, 1000, 0.1, 0);
    }

    @ParameterizedTest
    @EnumSource
    void groupsBySeveralKeys(SampleType sample) {
        List<SampleType> samples = List.of(sample, SampleType.TINYINT, SampleType.STRING, sample);
        assertCounts(samples, 2000, 2, 0, 1, 0);
        assertCounts(samples, 2000, 2, 0.2, 1, 0);
        assertCounts(samples, 2000, 2, 0.2, 2, 0, 1);
    }

    @Test
    void groupsManyKeys() {
        assertCounts(List.of(SampleType.BIGINT, SampleType.STRING), 60_000, 30_000, 0.01, 0);
        assertCounts(List.of(SampleType.BIGINT, SampleType.STRING), 60_000, 200, 0.01, 1, 0);
    }

    @Test
    void nullDiffersFromEveryValue() {
        List<Object> keys = new ArrayList<>(Arrays.asList(null, null));
        IntStream.range(0, 512).forEach(i -> keys.add((byte) i));
        Batch result = reduce(batchOf(new TinyIntType(), keys), new int[] {0}, COUNT_ROWS);
        assertInAnyOrder(
                "groups", rows(result), keys.stream().distinct().map(key -> row(key, 2L)).toList());
    }

    @Test
    void floatKeysAreEqualWhenTheirBitsAre() {
        double otherNan = Double.longBitsToDouble(0xFFF8L << 48);
        Batch keys = batchOf(DOUBLE, List.of(0.0, -0.0, Double.NaN, Double.NaN, -0.0, otherNan));
        assertThat(rows(reduce(keys, new int[] {0}, COUNT_ROWS)))
                .containsExactlyInAnyOrder(
                        row(0.0, 1L), row(-0.0, 2L), row(Double.NaN, 2L), row(Double.NaN, 1L));
    }

    @ParameterizedTest
    @EnumSource
    void withoutReductionsGivesTheDistinctKeys(SampleType sample) {
        List<List<Object>> rows = SampleType.rows(List.of(sample), 1, 300, 20, 0.1);
        Batch result = reduce(batch(List.of(sample.type()), rows), new int[] {0});
        assertInAnyOrder("keys", rows(result), rows.stream().distinct().toList());
    }

    @ParameterizedTest
    @EnumSource
    void findsTheLeastAndGreatestOfEachGroup(SampleType sample) {
        List<List<Object>> rows = orderedValues(sample);
        LogicalType type = sample.type();
        Batch batch = batch(List.of(new SmallIntType(), type), rows);
        for (int[] keys : new int[][] {{0}, {}}) {
            Batch result =
                    reduce(
                            batch,
                            keys,
                            new Reduction(Kind.MIN, 1, type),
                            new Reduction(Kind.MAX, 1, type));
            List<List<Object>> expected = new ArrayList<>();
            groups(rows, keys)
                    .forEach(
                            (key, members) -> {
                                List<Object> values = present(members, 1);
                                expected.add(
                                        append(
                                                key,
                                                values.stream()
                                                        .min(SampleType::compare)
                                                        .orElse(null),
                                                values.stream()
                                                        .max(SampleType::compare)
                                                        .orElse(null)));
                            });
            assertInAnyOrder("MIN and MAX by " + keys.length + " keys", rows(result), expected);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anyGivesAValueWhereThereIsOne(SampleType sample) {
        List<SampleType> samples = List.of(SampleType.SMALLINT, sample);
        List<List<Object>> rows = SampleType.rows(samples, 2, 400, 100, 0.6);
        rows.add(0, row(null, null));
        Batch batch = batch(SampleType.types(samples), rows);
        for (int[] keys : new int[][] {{0}, {}}) {
            Map<List<Object>, List<List<Object>>> groups = groups(rows, keys);
            List<List<Object>> result =
                    rows(reduce(batch, keys, new Reduction(Kind.ANY, 1, sample.type())));
            assertInAnyOrder(
                    "keys",
                    result.stream().map(row -> row.subList(0, keys.length)).toList(),
                    List.copyOf(groups.keySet()));
            for (List<Object> row : result) {
                List<Object> values = present(groups.get(row.subList(0, keys.length)), 1);
                assertThat(row.get(keys.length))
                        .as("ANY in %s", row)
                        .isIn(values.isEmpty() ? Collections.singletonList(null) : values);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void extremesPassOverNanUnlessThereIsNothingElse(SampleType sample) {
        Object low = sample.edges().get(1);
        Object high = sample.edges().get(4);
        Object nan = sample.edges().get(6);
        Reduction[] extremes = {
            new Reduction(Kind.MIN, 1, sample.type()), new Reduction(Kind.MAX, 1, sample.type())
        };
        List<LogicalType> types = List.of(INT, sample.type());
        for (int[] keys : new int[][] {{0}, {}}) {
            for (int place = 0; place < 3; place++) {
                List<List<Object>> mixed = new ArrayList<>(List.of(row(1, high), row(1, low)));
                mixed.add(place, row(1, nan));
                assertThat(rows(reduce(batch(types, mixed), keys, extremes)).get(0))
                        .as("of %s by %d keys", mixed, keys.length)
                        .endsWith(low, high);
            }
            Batch alone = batch(types, List.of(row(1, nan), row(1, null)));
            assertThat(rows(reduce(alone, keys, extremes)).get(0))
                    .as("of NaN alone by %d keys", keys.length)
                    .endsWith(nan, nan);
        }
    }

    @ParameterizedTest
    @EnumSource
    void withoutValuesCountsAreZeroAndChoicesAreNull(SampleType sample) {
        LogicalType type = sample.type();
        Reduction[] reductions = {
            new Reduction(Kind.COUNT, 0, BIGINT),
            new Reduction(Kind.MIN, 0, type),
            new Reduction(Kind.MAX, 0, type),
            new Reduction(Kind.ANY, 0, type),
            COUNT_ROWS
        };
        Batch empty = batchOf(type, List.of());
        Batch nulls = batchOf(type, Arrays.asList(null, null));
        assertThat(rows(reduce(empty, new int[0], reductions)))
                .containsExactly(row(0L, null, null, null, 0L));
        assertThat(rows(reduce(empty, new int[] {0}, reductions))).isEmpty();
        assertThat(rows(reduce(nulls, new int[0], reductions)))
                .containsExactly(row(0L, null, null, null, 2L));
        assertThat(rows(reduce(nulls, new int[] {0}, reductions)))
                .containsExactly(row(null, 0L, null, null, null, 2L));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 9})
    void reducesNoColumnsToOneRow(int count) {
        assertThat(rows(reduce(noColumns(count), new int[0], COUNT_ROWS)))
                .containsExactly(row((long) count));
        assertThat(reduce(noColumns(count), new int[0]).rowCount()).isOne();
    }

    @Test
    void repeatsAReductionAndReducesAKey() {
        Reduction greatest = new Reduction(Kind.MAX, 1, INT);
        Batch batch = batch(List.of(INT, INT), List.of(row(7, 1), row(7, 2), row(8, null)));
        Batch result =
                reduce(
                        batch,
                        new int[] {0},
                        greatest,
                        COUNT_ROWS,
                        new Reduction(Kind.MIN, 0, INT),
                        greatest,
                        COUNT_ROWS);
        assertThat(rows(result))
                .containsExactlyInAnyOrder(row(7, 2, 2L, 7, 2, 2L), row(8, null, 1L, 8, null, 1L));
    }

    /** Also checks the types of the result. */
    private Batch reduce(Batch batch, int[] keys, Reduction... reductions) {
        Batch result = own(engine.groupAndReduce(batch, keys, List.of(reductions)));
        assertThat(result.types())
                .isEqualTo(
                        Stream.concat(
                                        Arrays.stream(keys).mapToObj(batch.types()::get),
                                        Arrays.stream(reductions).map(Reduction::resultType))
                                .toList());
        return result;
    }

    /** Counts the rows of each group, and the values of its last column. */
    private void assertCounts(
            List<SampleType> samples, int count, int variety, double nullShare, int... keys) {
        List<List<Object>> rows = SampleType.rows(samples, 7, count, variety, nullShare);
        int last = samples.size() - 1;
        Batch result =
                reduce(
                        batch(SampleType.types(samples), rows),
                        keys,
                        COUNT_ROWS,
                        new Reduction(Kind.COUNT, last, BIGINT));
        List<List<Object>> expected = new ArrayList<>();
        groups(rows, keys)
                .forEach(
                        (key, members) ->
                                expected.add(
                                        append(
                                                key,
                                                (long) members.size(),
                                                (long) present(members, last).size())));
        assertInAnyOrder(
                "keys " + Arrays.toString(keys) + " with NULL share " + nullShare,
                rows(result),
                expected);
    }

    /** A small key and a value, without the floats whose place in an extreme is left open. */
    private static List<List<Object>> orderedValues(SampleType sample) {
        List<Object> open = Arrays.asList(Float.NaN, Double.NaN, -0.0f, -0.0);
        return SampleType.rows(List.of(SampleType.SMALLINT, sample), 3, 1000, 200, 0.3).stream()
                .filter(row -> !open.contains(row.get(1)))
                .toList();
    }

    static Map<List<Object>, List<List<Object>>> groups(List<List<Object>> rows, int... keys) {
        return rows.stream().collect(Collectors.groupingBy(row -> pick(row, keys)));
    }

    static List<Object> present(List<List<Object>> rows, int column) {
        return rows.stream().map(row -> row.get(column)).filter(Objects::nonNull).toList();
    }

    static List<Object> append(List<Object> key, Object... values) {
        return Stream.concat(key.stream(), Arrays.stream(values)).toList();
    }
}
