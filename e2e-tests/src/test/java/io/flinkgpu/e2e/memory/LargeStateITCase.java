package io.flinkgpu.e2e.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.tpch.TpchFixture;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.stage.JobReport;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * State of ten times the device limit: 40 GB against 4 GB at scale 100. DuckDB gives the answers,
 * from queries that are equivalent on TPC-H and need little memory.
 */
@Tag("slow")
@Timeout(value = 1, unit = TimeUnit.HOURS)
@OnEachEngine
class LargeStateITCase {
    private static final double SCALE =
            Double.parseDouble(System.getProperty("flinkgpu.test.scale", "0.01"));
    private static final String DEVICE_LIMIT = (long) (SCALE * (4L << 30) / 100) + "b";

    @Parameter private EngineKind engine;
    private Session session;
    private long start;

    @BeforeEach
    void open() throws Exception {
        session =
                TpchFixture.session(Cluster.GPU_SHUFFLE, engine, SCALE)
                        .set("table.gpu.memory.device-limit", DEVICE_LIMIT)
                        .set("table.gpu.fallback", "fail");
        start = System.nanoTime();
    }

    /** Rows of 70 bytes. */
    @Test
    void sort() throws Exception {
        session.streams().getConfig().enableObjectReuse();
        Table sorted =
                session.environment()
                        .sqlQuery(
                                "SELECT l_partkey, l_orderkey, l_linenumber, l_suppkey, l_extendedprice, l_shipdate, l_comment FROM lineitem ORDER BY l_partkey, l_orderkey, l_linenumber");
        session.environment()
                .<RowData>toDataStream(
                        sorted,
                        DataTypeUtils.toInternalDataType(
                                sorted.getResolvedSchema().toPhysicalRowDataType()))
                .filter(new OrderCheck())
                .setParallelism(1)
                .sinkTo(new DiscardingSink<>())
                .setParallelism(1);
        Map<String, Object> totals = session.streams().execute().getAllAccumulatorResults();
        check(
                "sort",
                new Outcome(
                        List.of(totals.get("rows") + " | " + totals.get("checksum")),
                        JobReport.of(totals),
                        List.of()),
                MemoryMetric.EXTERNAL_SORTS,
                "SELECT COUNT(*), SUM(xor(xor(l_partkey, l_orderkey), l_suppkey) + l_linenumber) FROM lineitem");
    }

    /** Groups of 74 bytes, one for each row. */
    @Test
    void aggregate() throws Exception {
        check(
                "aggregate",
                session.queryOnEngine(
                        "SELECT COUNT(*), SUM(n), SUM(q), SUM(p), MAX(l_comment) FROM (SELECT l_comment, COUNT(*) n, SUM(l_quantity) q, MAX(l_partkey) p FROM lineitem GROUP BY l_orderkey, l_linenumber, l_comment)"),
                MemoryMetric.PARTITIONED_AGGREGATES,
                "SELECT COUNT(*), COUNT(*), SUM(l_quantity), SUM(l_partkey), MAX(l_comment) FROM lineitem");
    }

    /** Nine tenths of the line items have one key, and the hint says which side is hashed. */
    @ParameterizedTest
    @CsvSource({"orders, PARTITIONED_JOINS", "skewed, REVERSED_JOINS"})
    void skewedJoin(String hashed, MemoryMetric path) throws Exception {
        String rest =
                "COUNT(*), SUM(l_quantity), SUM(o_custkey), MAX(o_orderdate) FROM orders JOIN (SELECT CASE WHEN MOD(l_partkey, 10) > 0 THEN 1 ELSE l_orderkey END k, l_quantity FROM lineitem) skewed ON o_orderkey = k";
        check(
                "join that hashes " + hashed,
                session.queryOnEngine("SELECT /*+ SHUFFLE_HASH(" + hashed + ") */ " + rest),
                path,
                "SELECT " + rest);
    }

    private void check(String name, Outcome outcome, MemoryMetric path, String reference)
            throws Exception {
        System.out.printf(
                "Large %s at SF%s: %.1f s, %s%n",
                name, SCALE, (System.nanoTime() - start) / 1e9, outcome.report());
        Session.assertNoLeaks();
        assertThat(outcome.rows().stream().map(row -> row.replace("'", "")))
                .containsExactly(duckDb(reference));
        assertThat(outcome.report().memory()).containsKeys(path, MemoryMetric.SPILLED_BYTES);
        assertThat(outcome.report().hostEvaluatedRows()).isZero();
    }

    private static String duckDb(String query) throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            for (String table : List.of("lineitem", "orders")) {
                statement.execute(
                        "CREATE VIEW %s AS FROM read_parquet('%s/*.parquet')"
                                .formatted(table, TpchFixture.directory(SCALE).resolve(table)));
            }
            try (ResultSet result = statement.executeQuery(query)) {
                result.next();
                List<String> values = new ArrayList<>();
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    values.add(result.getString(i));
                }
                return String.join(" | ", values);
            }
        }
    }

    /** Fails unless each key is greater than the one before, and sums the rows up. */
    private static final class OrderCheck extends RichFilterFunction<RowData> {
        private static final long serialVersionUID = 1L;

        private final LongCounter rows = new LongCounter();
        private final LongCounter checksum = new LongCounter();
        private long lastPart;
        private long lastLine;

        @Override
        public void open(OpenContext context) {
            getRuntimeContext().addAccumulator("rows", rows);
            getRuntimeContext().addAccumulator("checksum", checksum);
        }

        @Override
        public boolean filter(RowData row) {
            long part = row.getLong(0);
            long line = row.getLong(1) * 8 + row.getInt(2);
            if (part < lastPart || part == lastPart && line <= lastLine) {
                throw new AssertionError("Row " + rows.getLocalValue() + " is out of order");
            }
            lastPart = part;
            lastLine = line;
            rows.add(1L);
            checksum.add((part ^ row.getLong(1) ^ row.getLong(3)) + row.getInt(2));
            return false;
        }
    }
}
