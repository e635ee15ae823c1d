package io.flinkgpu.e2e.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Resources;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.runtime.InjectedFaults;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.MemoryMetric;
import io.flinkgpu.runtime.stage.JobReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.Parameter;

/** Runs the SQL case files, whose answers are stock Flink's. */
@OnEachEngine
class SqlCasesITCase {
    /** Pass another to try other mixed plans. */
    private static final long SEED = Long.getLong("flinkgpu.test.seed", 1);

    /** Pass a part of a file's name to run only that file. */
    private static final Pattern ONLY_FILES =
            Pattern.compile(System.getProperty("flinkgpu.test.files", ""));

    /** The share of the cases that may have any of Flink's operators in their plan. */
    private static final double MOST_LEFT_TO_FLINK = 0.05;

    @Parameter private EngineKind engine;
    private final Scope cleanUp = new Scope();
    private final List<String> leftToFlink = new ArrayList<>();
    private int caseCount;
    private Map<String, String> options = Map.of();
    private JobReport total = new JobReport(0, 0, 0);

    @TestFactory
    Stream<DynamicContainer> allConverted() throws Exception {
        DynamicTest share =
                DynamicTest.dynamicTest(
                        "runs on Gpu nodes alone",
                        () -> {
                            System.out.printf(
                                    "%d of %d cases leave an operator to Flink: %s%n",
                                    leftToFlink.size(), caseCount, leftToFlink);
                            assertThat(leftToFlink)
                                    .hasSizeLessThanOrEqualTo(
                                            (int) (caseCount * MOST_LEFT_TO_FLINK));
                        });
        return Stream.concat(
                files(Cluster.GPU_SHUFFLE, id -> List.of()),
                overAllFiles("nearly every case", share));
    }

    @TestFactory
    Stream<DynamicContainer> mixedPlans() throws Exception {
        return files(
                Cluster.STOCK_SHUFFLE,
                id -> {
                    SplittableRandom random = new SplittableRandom(31 * SEED + id.hashCode());
                    return Rules.names().stream().filter(name -> random.nextInt(3) == 0).toList();
                });
    }

    /** The tables have a few rows, so it takes a share of a few bytes to divide them. */
    @Tag("slow")
    @TestFactory
    Stream<DynamicContainer> outOfCoreWithAllocationFailures() throws Exception {
        InjectedFaults faults = InjectedFaults.allocationFailures(SEED, 0.02, 64);
        options =
                Map.of(
                        "table.gpu.batch-size",
                        "16b",
                        "table.gpu.memory.device-limit",
                        "128kb",
                        "table.gpu.memory.host-limit",
                        "0");
        DynamicTest paths =
                DynamicTest.dynamicTest(
                        "were taken",
                        () ->
                                assertThat(total.memory())
                                        .containsKeys(
                                                MemoryMetric.PARTITIONED_AGGREGATES,
                                                MemoryMetric.PARTITIONED_JOINS,
                                                MemoryMetric.REPARTITIONS,
                                                MemoryMetric.CHUNKED_JOINS,
                                                MemoryMetric.EXTERNAL_SORTS,
                                                MemoryMetric.DISK_BYTES,
                                                MemoryMetric.RETRIES));
        cleanUp.own(faults);
        return Stream.concat(
                files(Cluster.GPU_SHUFFLE, id -> List.of()), overAllFiles("the paths", paths));
    }

    /** A check of the totals of all files says nothing about a run of only some. */
    private static Stream<DynamicContainer> overAllFiles(String name, DynamicTest check) {
        return ONLY_FILES.pattern().isEmpty()
                ? Stream.of(DynamicContainer.dynamicContainer(name, List.of(check)))
                : Stream.empty();
    }

    @AfterEach
    void endFaults() {
        cleanUp.close();
    }

    private Stream<DynamicContainer> files(Cluster cluster, Function<String, List<String>> disabled)
            throws Exception {
        Path data = Resources.unpack("data");
        Map<String, Session> sessions = new LinkedHashMap<>();
        for (String file :
                Resources.list("sql").stream().filter(ONLY_FILES.asPredicate()).toList()) {
            Session session = new Session(cluster, engine, 2);
            options.forEach(session::set);
            sessions.put(file, session);
        }
        return sessions.entrySet().stream()
                .map(
                        file ->
                                DynamicContainer.dynamicContainer(
                                        file.getKey(),
                                        cases(
                                                Resources.read(file.getKey())
                                                        .replace("${DIR}", data.toString()),
                                                file.getValue(),
                                                disabled)));
    }

    /** Lazy, so that each record takes effect after the cases before it have run. */
    private Stream<DynamicTest> cases(
            String text, Session session, Function<String, List<String>> disabled) {
        return SqlRecord.parse(text).stream()
                .filter(record -> !setsUp(record, session))
                .map(
                        record -> {
                            String id = record.header().get(1);
                            List<String> operators = disabled.apply(id);
                            return DynamicTest.dynamicTest(
                                    id + (operators.isEmpty() ? "" : " without " + operators),
                                    () -> {
                                        session.set(
                                                "table.gpu.disabled", String.join(",", operators));
                                        check(
                                                StockAnswers.ofRunningFlink(record, session),
                                                session,
                                                operators.isEmpty());
                                        Session.assertNoLeaks();
                                    });
                        });
    }

    private static boolean setsUp(SqlRecord record, Session session) {
        switch (record.kind()) {
            case "set" -> session.set(record.header().get(1), record.header().get(2));
            case "statement" -> session.execute(record.sql());
            case "query", "error" -> {
                return false;
            }
            default -> throw new IllegalArgumentException("Not a record: " + record.header());
        }
        return true;
    }

    /**
     * Every case starts from values or passes a calc, so some of it has to run on the engine unless
     * those are disabled.
     */
    private Outcome query(SqlRecord record, Session session, boolean allConverted)
            throws Exception {
        if (allConverted) {
            return queryOnGpuNodes(record, session);
        }
        return !record.kind().equals("error") && Session.hasGpuNodes(session.plan(record.sql()))
                ? session.queryOnEngine(record.sql())
                : session.query(record.sql());
    }

    /** Notes a case whose plan needs one of Flink's operators. */
    private Outcome queryOnGpuNodes(SqlRecord record, Session session) throws Exception {
        caseCount++;
        try {
            return session.set("table.gpu.fallback", "fail").queryOnEngine(record.sql());
        } catch (TableException e) {
            if (!Failures.messages(e).contains("table.gpu.fallback")) {
                throw e;
            }
            leftToFlink.add(record.header().get(1));
            return session.set("table.gpu.fallback", "allow").queryOnEngine(record.sql());
        } finally {
            session.set("table.gpu.fallback", "allow");
        }
    }

    private void check(SqlRecord record, Session session, boolean allConverted) throws Exception {
        if (record.kind().equals("error")) {
            Exception failure = catchException(() -> query(record, session, allConverted));
            assertThat(Failures.classNames(failure))
                    .as("the causes of %s", Failures.messages(failure))
                    .contains(record.expectedException());
            return;
        }
        Outcome answer = query(record, session, allConverted);
        total = total.plus(answer.report());
        assertThat(record.header().get(2).equals("rowsort") ? answer.sortedRows() : answer.rows())
                .as(record.header().get(1))
                .isEqualTo(record.rows());
    }
}
