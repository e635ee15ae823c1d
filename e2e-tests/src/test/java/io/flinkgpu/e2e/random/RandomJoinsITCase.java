package io.flinkgpu.e2e.random;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.tpch.TpchFixture;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded aggregates over chains of joins along TPC-H's foreign keys, against stock Flink. The limit
 * on broadcasts varies, and with it the joins that are rearranged, filtered or added up early.
 */
@OnEachEngine
class RandomJoinsITCase {
    /**
     * @param reference the column that holds a key of the next table
     */
    private record Table(String name, String key, String reference, String text, String number) {}

    private static final List<Table> CHAIN =
            List.of(
                    new Table("lineitem", "l_orderkey", "l_orderkey", "l_shipmode", "l_quantity"),
                    new Table(
                            "orders", "o_orderkey", "o_custkey", "o_orderpriority", "o_totalprice"),
                    new Table("customer", "c_custkey", "c_nationkey", "c_comment", "c_acctbal"),
                    new Table("nation", "n_nationkey", "n_regionkey", "n_name", "n_nationkey"),
                    new Table("region", "r_regionkey", "r_regionkey", "r_comment", "r_regionkey"));

    @Parameter private EngineKind engine;

    static LongStream seeds() {
        return QuerySeeds.of(10);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void givesStockFlinksAnswer(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        String query = query(random);
        Session session =
                TpchFixture.session(Cluster.GPU_SHUFFLE, engine)
                        .set("table.gpu.fallback", "fail")
                        .set("table.gpu.batch-size", oneOf(random, "16kb", "8mb"))
                        .set(
                                "table.optimizer.join.broadcast-threshold",
                                oneOf(random, "2000", "30000", "200000", "2000000"));

        // Flink may partition one side of a full join by nested loops, and then loses matches.
        Session stock =
                TpchFixture.session(Cluster.STOCK_SHUFFLE, engine)
                        .set("table.exec.disabled-operators", "NestedLoopJoin");

        Session.assertSameRows(
                query,
                session.queryOnEngine(query).sortedRows(),
                stock.queryOnStockFlink(query).sortedRows());
        Session.assertNoLeaks();
    }

    private static String query(SplittableRandom random) {
        int first = random.nextInt(3);
        List<Table> tables = CHAIN.subList(first, random.nextInt(first + 2, CHAIN.size() + 1));
        Table summed = tables.get(random.nextInt(2));
        List<String> totals = new ArrayList<>();
        for (int i = random.nextInt(3); i >= 0; i--) {
            totals.add(
                    oneOf(
                                    random,
                                    "SUM(%s)",
                                    "AVG(%s)",
                                    "MAX(%s)",
                                    "COUNT(%s)",
                                    "COUNT(*)",
                                    "SUM(%s * 2 + 1)")
                            .formatted(summed.number()));
        }
        String keys = oneOf(random, "%s, %s", "ROLLUP (%s, %s)");
        String last = tables.get(tables.size() - 1).text();
        String other = tables.get(random.nextInt(tables.size() - 1)).text();
        return "SELECT %s, %s, %s FROM %s GROUP BY %s"
                .formatted(
                        last,
                        other,
                        String.join(", ", totals),
                        joined(tables, random),
                        keys.formatted(last, other));
    }

    private static String joined(List<Table> tables, SplittableRandom random) {
        if (tables.size() == 1) {
            return filtered(tables.get(0), random);
        }
        int split = random.nextInt(1, tables.size());
        Table left = tables.get(split - 1);
        Table right = tables.get(split);
        return "(SELECT * FROM %s %s JOIN %s ON %s = %s%s)"
                .formatted(
                        joined(tables.subList(0, split), random),
                        oneOf(random, "", "", "", "", "", "LEFT", "RIGHT", "FULL"),
                        joined(tables.subList(split, tables.size()), random),
                        left.reference(),
                        right.key(),
                        random.nextInt(6) == 0
                                ? " AND " + left.number() + " > " + right.key()
                                : "");
    }

    private static String filtered(Table table, SplittableRandom random) {
        String condition =
                oneOf(
                        random,
                        "TRUE",
                        "TRUE",
                        "MOD(%2$s, 3) <> 1",
                        "%2$s < 90",
                        "%2$s IN (SELECT %2$s FROM %1$s GROUP BY %2$s HAVING MOD(SUM(%2$s), 7) < 3)");
        return ("(SELECT * FROM %1$s WHERE " + condition + ")")
                .formatted(table.name(), table.key());
    }

    private static String oneOf(SplittableRandom random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
