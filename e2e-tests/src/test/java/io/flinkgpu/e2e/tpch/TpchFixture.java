package io.flinkgpu.e2e.tpch;

import io.flinkgpu.benchmarks.tpch.TpchData;
import io.flinkgpu.benchmarks.tpch.TpchQueries;
import io.flinkgpu.benchmarks.tpch.TpchTables;
import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Scratch;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** TPC-H at a small scale, and stock Flink's answers on it. Each is made once. */
public final class TpchFixture {
    public static final double SCALE = 0.01;

    private static final Map<String, List<String>> STOCK_ANSWERS = new HashMap<>();
    private static final Map<Double, Path> DIRECTORIES = new HashMap<>();

    private TpchFixture() {}

    public static Session session(Cluster cluster, EngineKind engine) throws Exception {
        return session(cluster, engine, SCALE);
    }

    public static Session session(Cluster cluster, EngineKind engine, double scale)
            throws Exception {
        Session session = new Session(cluster, engine, Cluster.SLOTS);
        TpchTables.ddl(directory(scale)).forEach(session::execute);
        return session;
    }

    static String query(int number) {
        return TpchQueries.text(number, SCALE);
    }

    /** A run with only one scale may name its data in the property flinkgpu.test.data. */
    public static synchronized Path directory(double scale) throws Exception {
        if (!DIRECTORIES.containsKey(scale)) {
            Path directory = Scratch.givenOrNewFolder("flinkgpu.test.data", "tpch");
            TpchData.generate(directory, scale);
            DIRECTORIES.put(scale, directory);
        }
        return DIRECTORIES.get(scale);
    }

    static List<String> stockAnswer(int number) throws Exception {
        return stockAnswer(query(number), SCALE);
    }

    public static synchronized List<String> stockAnswer(String query, double scale)
            throws Exception {
        String key = scale + " " + query;
        if (!STOCK_ANSWERS.containsKey(key)) {
            // As written, some of the queries are cross products that take Flink minutes.
            Session stock =
                    session(Cluster.STOCK_SHUFFLE, EngineKind.HOST, scale)
                            .set("table.optimizer.join-reorder-enabled", "true");
            STOCK_ANSWERS.put(key, stock.queryOnStockFlink(query).rows());
        }
        return STOCK_ANSWERS.get(key);
    }
}
