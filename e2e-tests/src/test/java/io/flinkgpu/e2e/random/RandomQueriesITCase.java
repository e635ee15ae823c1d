package io.flinkgpu.e2e.random;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.harness.Shop;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.runtime.engine.EngineKind;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded random queries under random options, against stock Flink. */
@OnEachEngine
class RandomQueriesITCase {
    @Parameter private EngineKind engine;

    static LongStream seeds() {
        return QuerySeeds.of(10);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void givesStockFlinksAnswer(long seed) throws Exception {
        SplittableRandom random = new SplittableRandom(seed);
        String query = new RandomQueries(random).relation(random.nextInt(2, 5));
        boolean mixed = random.nextInt(3) == 0;
        // With the scans converted, every plan has a part on the engine.
        String disabled =
                Rules.names().stream()
                        .filter(
                                name ->
                                        mixed
                                                && !name.equals("scan")
                                                && new SplittableRandom(seed + name.hashCode())
                                                                .nextInt(4)
                                                        == 0)
                        .collect(Collectors.joining(","));
        Session session =
                Shop.session(
                                random.nextBoolean() ? Cluster.GPU_SHUFFLE : Cluster.STOCK_SHUFFLE,
                                engine)
                        .set("table.gpu.disabled", disabled)
                        .set("table.gpu.fallback", mixed ? "allow" : "fail")
                        .set("table.gpu.batch-size", random.nextBoolean() ? "8kb" : "8mb")
                        .set(
                                "table.optimizer.join.broadcast-threshold",
                                random.nextBoolean() ? "-1" : "1000000");

        List<String> expected =
                StockFaults.unlessOneOccurs(
                        () ->
                                Shop.session(Cluster.STOCK_SHUFFLE, engine)
                                        .queryOnStockFlink(query)
                                        .sortedRows());

        Session.assertSameRows(
                query + " without [" + disabled + "]",
                session.queryOnEngine(query).sortedRows(),
                expected);
        Session.assertNoLeaks();
    }
}
