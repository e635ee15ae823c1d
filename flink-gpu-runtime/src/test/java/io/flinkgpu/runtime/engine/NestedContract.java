package io.flinkgpu.runtime.engine;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInAnyOrder;
import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.CompositeBytes;
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Moving columns of seeded nested types, and using them as keys. */
abstract class NestedContract extends EngineFixture {
    private static final int ROWS = 150;

    private RandomNested random;
    private List<LogicalType> types;
    private List<RowData> keyRows;

    NestedContract(Supplier<TestContext> opener) {
        super(opener);
    }

    static IntStream seeds() {
        return IntStream.range(0, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void gathersFiltersAndSlices(int seed) {
        List<RowData> rows = draw(seed, ROWS);
        Batch batch = nested(rows);
        Random choice = new Random(seed);
        List<Integer> numbers = choice.ints(2 * ROWS, 0, ROWS).boxed().toList();
        List<Boolean> mask = Stream.generate(choice::nextBoolean).limit(ROWS).toList();

        assertRows(batch, rows);
        assertRows(
                own(engine.gather(batch, batchOf(INT, numbers).column(0))),
                numbers.stream().map(rows::get).toList());
        assertRows(own(engine.gather(batch, column(INT))), List.of());
        assertRows(
                own(engine.filter(batch, batchOf(BOOLEAN, mask).column(0))),
                IntStream.range(0, ROWS).filter(mask::get).mapToObj(rows::get).toList());
        assertRows(
                own(
                        engine.filter(
                                batch,
                                batchOf(BOOLEAN, Collections.nCopies(ROWS, false)).column(0))),
                List.of());
        for (int[] range : new int[][] {{0, 1}, {1, 2}, {2, 3}, {3, 70}, {64, ROWS}, {9, 9}}) {
            assertRows(
                    own(engine.slice(batch, range[0], range[1])), rows.subList(range[0], range[1]));
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void concatenatesEmptyNullAndOtherBatches(int seed) {
        List<RowData> all = new ArrayList<>(draw(seed, 1));
        List<Batch> batches = new ArrayList<>(List.of(nested(all)));
        for (int size : new int[] {0, 67, 1, 2}) {
            List<RowData> rows = random.rows(types, size);
            batches.add(nested(rows));
            batches.add(
                    own(
                            Batch.build(
                                    types.size(),
                                    size,
                                    i ->
                                            engine.constant(
                                                    new Expression.Literal(null, types.get(i)),
                                                    size))));
            all.addAll(rows);
            all.addAll(Collections.nCopies(size, new GenericRowData(types.size())));
        }

        assertRows(own(engine.concatenate(batches)), all);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void partitionsAndPacks(int seed) {
        List<RowData> rows = draw(seed, ROWS);
        Batch keyed =
                own(
                        nested(rows)
                                .withColumnsOf(
                                        batchOf(INT, IntStream.range(0, ROWS).boxed().toList())));
        List<Batch> parts = engine.partition(keyed, new int[] {types.size()}, 60);
        parts.forEach(this::own);

        List<List<Object>> found = new ArrayList<>();
        for (Batch part : parts) {
            Batch values = own(part.select(IntStream.range(0, types.size()).toArray()));
            byte[] packed = WireFormat.pack(own(engine.download(values)));
            Batch unpacked =
                    own(
                            WireFormat.unpack(
                                    CompositeBytes.of(packed), types, engine.hostAllocator()));
            found.addAll(RandomNested.plainRows(engine, own(engine.upload(unpacked))));
        }

        assertInAnyOrder(types.toString(), found, RandomNested.plainRows(types, rows));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void groupsAndJoinsByNestedKeys(int seed) {
        List<List<Object>> keys = RandomNested.plainRows(drawKeyTypes(seed, true), drawKeys());
        Batch batch = nested(keyRows);
        Map<List<Object>, Long> counts =
                keys.stream().collect(Collectors.groupingBy(key -> key, Collectors.counting()));

        Batch groups =
                own(
                        engine.groupAndReduce(
                                batch,
                                new int[] {0},
                                List.of(new Reduction(Reduction.Kind.COUNT_ROWS, -1, BIGINT))));
        assertInAnyOrder(
                types.toString(),
                RandomNested.plainRows(engine, groups),
                counts.entrySet().stream()
                        .map(group -> row(group.getKey().get(0), group.getValue()))
                        .toList());

        for (boolean nullsEqual : new boolean[] {true, false}) {
            List<List<Object>> expected = new ArrayList<>();
            for (int probe = 0; probe < ROWS; probe++) {
                for (int build = 0; build < ROWS / 2; build++) {
                    if (keys.get(probe).equals(keys.get(build))
                            && (nullsEqual || keys.get(probe).get(0) != null)) {
                        expected.add(row(probe, build));
                    }
                }
            }
            JoinTable table =
                    own(engine.buildJoinTable(nested(keyRows.subList(0, ROWS / 2)), nullsEqual));
            assertInAnyOrder(
                    types.toString(),
                    pairs(own(table.match(batch, Integer.MAX_VALUE).orElseThrow())),
                    expected);
        }
    }

    /** One batch has NULLs and the other, of one row, mostly has none. */
    @ParameterizedTest
    @MethodSource("seeds")
    void sendsANestedKeyWhereTheHostEngineDoesInAnyBatch(int seed) {
        drawKeyTypes(seed, true);
        Engine host = new HostEngine(1 << 24);
        List<RowData> rows = drawKeys();
        Map<List<Object>, Integer> expected = destinations(host, rows);

        assertThat(destinations(engine, rows)).as("%s", types).isEqualTo(expected);
        for (int i = 0; i < 10; i++) {
            assertThat(expected).containsAllEntriesOf(destinations(engine, rows.subList(i, i + 1)));
        }
        assertThat(Set.copyOf(expected.values())).hasSizeGreaterThan(2);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void sortsAndLocatesByNestedKeys(int seed) {
        drawKeyTypes(seed, false);
        Batch batch = nested(drawKeys());
        for (int mode = 0; mode < 4; mode++) {
            boolean ascending = mode % 2 == 0;
            boolean nullsFirst = mode < 2;
            List<SortKey> keys = List.of(new SortKey(0, ascending, nullsFirst));
            Comparator<Object> values =
                    ascending ? NestedContract::compare : (one, other) -> compare(other, one);
            Comparator<List<Object>> order =
                    Comparator.comparing(
                            row -> row.get(0),
                            nullsFirst
                                    ? Comparator.nullsFirst(values)
                                    : Comparator.nullsLast(values));
            List<List<Object>> expected =
                    RandomNested.plainRows(types, keyRows).stream().sorted(order).toList();

            Batch sorted = own(engine.gather(batch, own(engine.sortOrder(batch, keys))));

            assertInOrder(types + " by " + keys, RandomNested.plainRows(engine, sorted), expected);
            Batch some = own(engine.slice(sorted, 40, 90));
            assertThat(
                            rowNumbers(
                                    own(
                                            engine.findBoundaries(
                                                    sorted, some, FrameBoundary.before(keys)))))
                    .as("%s by %s", types, keys)
                    .isEqualTo(expected.subList(40, 90).stream().map(expected::indexOf).toList());
        }
    }

    private static int compare(Object one, Object other) {
        if (one == null || other == null) {
            return Boolean.compare(other == null, one == null);
        }
        if (one instanceof List<?> parts) {
            return Arrays.compare(
                    parts.toArray(), ((List<?>) other).toArray(), NestedContract::compare);
        }
        return SampleType.compare(one, other);
    }

    private Map<List<Object>, Integer> destinations(Engine on, List<RowData> rows) {
        Map<List<Object>, Integer> found = new HashMap<>();
        try (Batch batch = RandomNested.batch(on, types, rows)) {
            List<Batch> parts = on.partition(batch, new int[] {0}, 13);
            for (int i = 0; i < parts.size(); i++) {
                try (Batch part = parts.get(i)) {
                    for (List<Object> key : RandomNested.plainRows(on, part)) {
                        assertThat(found.put(key, i)).isIn(null, i);
                    }
                }
            }
        }
        return found;
    }

    private List<LogicalType> drawKeyTypes(int seed, boolean withMaps) {
        random =
                new RandomNested(
                        seed,
                        RandomNested.LEAVES.stream()
                                .filter(
                                        leaf ->
                                                leaf != SampleType.FLOAT
                                                        && leaf != SampleType.DOUBLE)
                                .toList(),
                        withMaps);
        types = random.types(1);
        return types;
    }

    /** Each key comes about three times. */
    private List<RowData> drawKeys() {
        List<RowData> pool = random.rows(types, ROWS / 3);
        keyRows = new Random(1).ints(ROWS, 0, pool.size()).mapToObj(pool::get).toList();
        return keyRows;
    }

    private List<RowData> draw(int seed, int count) {
        random = new RandomNested(seed);
        types = random.types(4);
        return random.rows(types, count);
    }

    private Batch nested(List<RowData> rows) {
        return own(RandomNested.batch(engine, types, rows));
    }

    private void assertRows(Batch batch, List<RowData> expected) {
        assertThat(batch.types()).isEqualTo(types);
        assertInOrder(
                types.toString(),
                RandomNested.plainRows(engine, batch),
                RandomNested.plainRows(types, expected));
    }
}
