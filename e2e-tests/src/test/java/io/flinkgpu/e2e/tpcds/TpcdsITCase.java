package io.flinkgpu.e2e.tpcds;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.run.Query;
import io.flinkgpu.benchmarks.run.Workload;
import io.flinkgpu.benchmarks.tpcds.TpcdsQueries;
import io.flinkgpu.benchmarks.tpcds.TpcdsWorkload;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Scratch;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.Parameter;

/**
 * TPC-DS plans with no node or expression left to Flink, and gives stock Flink's rows in stock
 * Flink's order.
 *
 * <p>The properties {@code flinkgpu.test.tpcds.scale} and {@code .data} choose the data, and {@code
 * .queries}, a list or {@code all}, the queries that run.
 */
@Tag("slow")
class TpcdsITCase {
    private static final String PROPERTY = "flinkgpu.test.tpcds.";

    /**
     * These have rollups, ranks, windows, deviations and set operations. Stock Flink takes minutes
     * for all.
     */
    private static final String USUAL_QUERIES = "2,17,36,38,47,49,51,67,95";

    private static Workload workload;

    private static synchronized Workload workload() {
        if (workload == null) {
            String scale = System.getProperty(PROPERTY + "scale", "0.01");
            workload =
                    TpcdsWorkload.prepare(
                            Scratch.givenOrNewFolder(PROPERTY + "data", "tpcds"),
                            Double.parseDouble(scale),
                            TpcdsQueries.NAMES);
        }
        return workload;
    }

    private static Session session(Cluster cluster, EngineKind engine) {
        Session session =
                new Session(cluster, engine, Cluster.SLOTS).set("table.gpu.fallback", "fail");
        workload().flinkDdl().forEach(session::execute);
        return session;
    }

    @TestFactory
    Stream<DynamicTest> everyQueryPlansWithNothingOnFlink() {
        Session session = session(Cluster.GPU_SHUFFLE, EngineKind.HOST);
        return DynamicTest.stream(
                workload().queries().stream(),
                Query::name,
                query ->
                        assertThat(session.plan(query.sql()))
                                .contains(" on Flink: 0.")
                                .doesNotContain("Flink's code"));
    }

    @Nested
    @OnEachEngine
    class Queries {
        @Parameter private EngineKind engine;

        @TestFactory
        Stream<DynamicTest> giveStockFlinksAnswers() {
            String chosen = System.getProperty(PROPERTY + "queries", USUAL_QUERIES);
            List<String> names =
                    chosen.equals("all") ? TpcdsQueries.NAMES : List.of(chosen.split(","));
            Session plugin = session(Cluster.GPU_SHUFFLE, engine);
            // As written, some of the queries are cross products.
            Session stock =
                    session(Cluster.STOCK_SHUFFLE, engine)
                            .set("table.optimizer.join-reorder-enabled", "true");
            return DynamicTest.stream(
                    names.stream(),
                    name -> "q" + name,
                    name -> {
                        String sql =
                                workload().queries().get(TpcdsQueries.NAMES.indexOf(name)).sql();
                        Session.assertSameRows(
                                sql,
                                rows(sql, () -> plugin.queryOnEngine(sql)),
                                rows(sql, () -> stock.queryOnStockFlink(sql)));
                        Session.assertNoLeaks();
                    });
        }

        /** At small scales a few queries divide by zero, which has to fail on both sides. */
        private static List<String> rows(String sql, Callable<Outcome> query) throws Exception {
            try {
                Outcome answer = query.call();
                return sql.contains("order by") ? answer.rows() : answer.sortedRows();
            } catch (Exception e) {
                if (!Failures.classNames(e).contains(ArithmeticException.class.getName())) {
                    throw e;
                }
                return List.of(ArithmeticException.class.getName());
            }
        }
    }
}
