package io.flinkgpu.runtime.engine;

import static io.flinkgpu.runtime.testing.RowAssertions.assertInAnyOrder;
import static io.flinkgpu.runtime.testing.RowAssertions.assertInOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.WireFormat;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Moving columns of seeded nested types. */
abstract class NestedContract extends EngineFixture {
    private static final int ROWS = 150;

    private RandomNested random;
    private List<LogicalType> types;

    NestedContract(Supplier<TestContext> opener) {
        super(opener);
    }

    static IntStream seeds() {
        return IntStream.range(0, 12);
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
                own(nested(rows).beside(batchOf(INT, IntStream.range(0, ROWS).boxed().toList())));
        List<Batch> parts = engine.partition(keyed, new int[] {types.size()}, 60);
        parts.forEach(this::own);

        List<List<Object>> found = new ArrayList<>();
        for (Batch part : parts) {
            Batch values = own(part.select(IntStream.range(0, types.size()).toArray()));
            byte[] packed = WireFormat.pack(own(engine.download(values)));
            Batch unpacked = own(WireFormat.unpack(packed, types, engine.hostAllocator()));
            found.addAll(RandomNested.plainRows(engine, own(engine.upload(unpacked))));
        }

        assertInAnyOrder(types.toString(), found, RandomNested.plainRows(types, rows));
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
