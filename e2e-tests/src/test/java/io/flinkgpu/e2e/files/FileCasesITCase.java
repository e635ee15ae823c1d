package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Failures;
import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Outcome;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.sql.SqlRecord;
import io.flinkgpu.e2e.sql.StockAnswers;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;

/**
 * Runs cases over files of many writers, with stock Flink's answers. They include public files and
 * so live outside the checkout, in the folder that {@code flinkgpu.test.file-cases} names. The
 * pattern {@code flinkgpu.test.file-cases.only} picks some of its files.
 */
@Tag("slow")
@OnEachEngine
class FileCasesITCase {
    /** Tests run in their module's folder. */
    private static final String BESIDE_CHECKOUT = "../../shared/file-cases";

    private static final Pattern TABLE = Pattern.compile("\\bt_\\w+");
    private static final Pattern PATH = Pattern.compile("'path' = '[^']*/files/([^']*)'");

    /** Cases of ordinary Parquet and ORC files, of which a GPU has to decode every row. */
    private static final Pattern ORDINARY =
            Pattern.compile(
                    "flt\\..*|orc\\.(types|order|row_index.*)|wr\\.(flink_types|duckdb_zstd)|pub\\.(impala_plain|tiny_pages|impala_optional_.*|nested_lists|two_level_list|empty_list|null_fields|page_v2_list)|sch\\.(order|nested_.*|field_.*)");

    @Parameter private EngineKind engine;
    private final TimeZone zone = TimeZone.getDefault();
    private final Map<String, String> tables = new HashMap<>();
    private Path folder;
    private String chosen;

    /** JUnit looks in its own configuration and then in the system properties. */
    @RegisterExtension
    final BeforeEachCallback findFolder =
            test -> {
                folder =
                        Path.of(
                                        test.getConfigurationParameter("flinkgpu.test.file-cases")
                                                .orElse(BESIDE_CHECKOUT))
                                .toAbsolutePath()
                                .normalize();
                chosen =
                        test.getConfigurationParameter("flinkgpu.test.file-cases.only")
                                .orElse(".*");
            };

    /** For each path, who decoded it in which cases. */
    private final Map<String, Map<String, List<String>>> decoders = new TreeMap<>();

    @TestFactory
    Stream<DynamicContainer> cases() throws IOException {
        assumeTrue(
                Files.isDirectory(folder),
                "There are no file cases in "
                        + folder
                        + "; name their folder with -Dflinkgpu.test.file-cases");
        if (engine == EngineKind.CUDF) {
            TestContext.assumeGpu();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files
                    .filter(file -> file.getFileName().toString().matches("(" + chosen + ")\\.slt"))
                    .sorted()
                    .toList()
                    .stream()
                    .map(
                            file ->
                                    DynamicContainer.dynamicContainer(
                                            file.getFileName().toString(), cases(file)));
        }
    }

    @AfterEach
    void restoreZoneAndReport() {
        TimeZone.setDefault(zone);
        if (engine == EngineKind.CUDF) {
            decoders.forEach((path, cases) -> System.out.println(path + " decoded by " + cases));
        }
    }

    /** Lazy, so that each record takes effect after the cases before it have run. */
    private Stream<DynamicTest> cases(Path file) {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        Session session = new Session(Cluster.GPU_SHUFFLE, engine, 2);
        boolean refused = file.endsWith("stock-refuses.slt");
        return SqlRecord.parse(read(file).replace("${DIR}", folder.toString())).stream()
                .filter(record -> !setsUp(record, session))
                .map(
                        record ->
                                DynamicTest.dynamicTest(
                                        record.header().get(1),
                                        () -> {
                                            if (refused) {
                                                checkRefused(record, session);
                                            } else {
                                                check(
                                                        StockAnswers.ofRunningFlink(
                                                                record, session),
                                                        session);
                                            }
                                            Session.assertNoLeaks();
                                        }));
    }

    private boolean setsUp(SqlRecord record, Session session) {
        switch (record.kind()) {
            case "set" -> session.set(record.header().get(1), record.header().get(2));
            case "zone" ->
                    TimeZone.setDefault(TimeZone.getTimeZone(ZoneId.of(record.header().get(1))));
            case "statement" -> {
                session.execute(record.sql());
                tables.put(find(TABLE, record.sql(), 0), record.sql());
            }
            case "query", "error" -> {
                return false;
            }
            default -> throw new IllegalArgumentException("Not a record: " + record.header());
        }
        return true;
    }

    private void check(SqlRecord record, Session session) throws Exception {
        if (record.kind().equals("error")) {
            Exception failure = catchException(() -> session.query(record.sql()));
            Class<?> expected = Class.forName(record.expectedException());
            List<String> causes = Failures.classNames(failure);
            // Flink's bare RuntimeException may become the plugin's, which names the file.
            assertThat(causes)
                    .as("the causes of %s", Failures.messages(failure))
                    .containsAnyOf(
                            expected.getName(),
                            (expected == RuntimeException.class
                                            ? FileReadException.class
                                            : expected)
                                    .getName());
            return;
        }
        Outcome answer = run(record, session);
        assertThat(record.header().get(2).equals("rowsort") ? answer.sortedRows() : answer.rows())
                .isEqualTo(record.rows());
    }

    private void checkRefused(SqlRecord record, Session session) throws Exception {
        List<String> phrases = RefusedFiles.failurePhrases(record.header().get(1), engine);
        if (phrases.isEmpty()) {
            assertThat(run(record, session).sortedRows())
                    .isEqualTo(RefusedFiles.answer(createTable(record), record.sql()));
        } else {
            assertThat(Failures.messages(catchException(() -> session.query(record.sql()))))
                    .contains(phrases);
        }
    }

    /** Runs a query, and checks and notes who read its files. */
    private Outcome run(SqlRecord record, Session session) throws Exception {
        String id = record.header().get(1);
        String plan = session.plan(record.sql());
        TableResult result = session.environment().executeSql(record.sql());
        Outcome answer = Outcome.of(result);
        String decoder;
        if (plan.contains("TableSourceScan")) {
            assertThat(plan)
                    .as("the reason for Flink's source")
                    .containsPattern("column \\w+ (has the|of) type (ARRAY|MAP|ROW|TIME|BYTES)");
            assertThat(createTable(record))
                    .as("a table that stays on Flink")
                    .containsPattern(
                            plan.matches("(?s).*type (ARRAY|MAP|ROW).*")
                                    ? "'csv'"
                                    : "'(csv|json)'");
            decoder = "Flink's source";
        } else {
            if (plan.contains("GpuScan")) {
                assertThat(
                                engine == EngineKind.CUDF
                                        ? answer.report().cudfTasks()
                                        : answer.report().hostTasks())
                        .as("tasks on the %s engine", engine)
                        .isPositive();
            }
            Map<String, Object> counts =
                    result.getJobClient()
                            .orElseThrow()
                            .getJobExecutionResult()
                            .get()
                            .getAllAccumulatorResults();
            decoder = counts.containsKey(HostDecodedFiles.ACCUMULATOR) ? "the CPU" : "cuDF";
        }
        decoders.computeIfAbsent(find(PATH, createTable(record), 1), path -> new TreeMap<>())
                .computeIfAbsent(decoder, name -> new ArrayList<>())
                .add(id);
        if (engine == EngineKind.CUDF && ORDINARY.matcher(id).matches()) {
            assertThat(decoder).as("the decoder; the log has the reason").isEqualTo("cuDF");
        }
        return answer;
    }

    private String createTable(SqlRecord query) {
        return tables.get(find(TABLE, query.sql(), 0));
    }

    private static String find(Pattern pattern, String sql, int group) {
        Matcher matcher = pattern.matcher(sql);
        assertThat(matcher.find()).as("%s in %s", pattern, sql).isTrue();
        return matcher.group(group);
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
