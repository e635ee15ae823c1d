package io.flinkgpu.e2e.random;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.testing.RandomNested;
import io.flinkgpu.runtime.testing.SampleType;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded nested types through the adapter, exchanges and spill files, and as keys, beside stock
 * Flink.
 */
@OnEachEngine
class NestedColumnsITCase {
    private static final int ROWS = 1000;
    private static final List<SampleType> KEY_LEAVES =
            List.of(
                    SampleType.BOOLEAN,
                    SampleType.INT,
                    SampleType.BIGINT,
                    SampleType.DATE,
                    SampleType.DECIMAL_7,
                    SampleType.STRING,
                    SampleType.BYTES);

    @Parameter private EngineKind engine;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void nestedValuesGiveStockFlinksRows(int seed) throws Exception {
        Session session =
                new Session(seed % 2 == 0 ? Cluster.STOCK_SHUFFLE : Cluster.GPU_SHUFFLE, engine, 2)
                        .set("table.gpu.batch-size", "32kb")
                        .set("table.gpu.memory.device-limit", "128kb")
                        .set("table.gpu.memory.host-limit", "0");
        view(session, "anything", new RandomNested(seed), 5);

        view(session, "keyed", new RandomNested(seed, KEY_LEAVES, false), 2);

        Outcome moved =
                compare(
                        session,
                        "GpuHashJoin",
                        "SELECT /*+ SHUFFLE_HASH(b) */ * FROM anything a LEFT JOIN anything b ON a.id = b.id + 50 ORDER BY a.id");
        assertThat(moved.report().memory()).containsKey(MemoryMetric.DISK_BYTES);
        compare(
                session,
                "GpuAggregate",
                "SELECT MIN(id) AS id, c0, c1, COUNT(*) FROM keyed GROUP BY c0, c1 ORDER BY id");
        compare(
                session,
                "GpuHashJoin",
                "SELECT /*+ SHUFFLE_HASH(b) */ a.id, COUNT(*), SUM(b.id) FROM keyed a JOIN keyed b ON a.c0 = b.c0 GROUP BY a.id ORDER BY a.id");
        compare(session, "GpuSort", "SELECT * FROM keyed ORDER BY c0 NULLS LAST, c1 DESC, id");
        compare(
                session,
                "GpuOverAggregate",
                "SELECT id, ROW_NUMBER() OVER (PARTITION BY c0 ORDER BY c1 DESC NULLS FIRST, id) FROM keyed ORDER BY id");
        Session.assertNoLeaks();
    }

    private static Outcome compare(Session session, String node, String query) throws Exception {
        assertThat(session.plan(query)).contains(node).containsOnlyOnce("stays on Flink");
        Outcome answer = session.queryOnEngine(query);
        Session.assertSameRows(query, answer.rows(), session.queryOnStockFlink(query).rows());
        return answer;
    }

    /**
     * A view of an id and of nested columns c0, c1 and so on. Each row's values come about twice.
     */
    private static void view(Session session, String name, RandomNested random, int columns) {
        List<LogicalType> types = random.types(columns);
        List<RowData> pool = random.rows(types, ROWS / 2);
        RowType type =
                RowType.of(
                        Stream.concat(Stream.of(new IntType()), types.stream())
                                .toArray(LogicalType[]::new),
                        Stream.concat(
                                        Stream.of("id"),
                                        IntStream.range(0, columns).mapToObj(i -> "c" + i))
                                .toArray(String[]::new));
        RowDataSerializer serializer = new RowDataSerializer(type);
        Random choice = new Random(1);
        List<RowData> rows =
                IntStream.range(0, ROWS)
                        .<RowData>mapToObj(
                                id ->
                                        serializer
                                                .toBinaryRow(
                                                        new JoinedRowData(
                                                                GenericRowData.of(id),
                                                                pool.get(
                                                                        choice.nextInt(
                                                                                pool.size()))))
                                                .copy())
                        .toList();
        session.environment()
                .createTemporaryView(
                        name, session.streams().fromData(rows, InternalTypeInfo.of(type)));
    }
}
