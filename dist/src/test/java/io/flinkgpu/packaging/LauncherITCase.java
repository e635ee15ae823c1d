package io.flinkgpu.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.cluster.BuildOutput;
import io.flinkgpu.cluster.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LauncherITCase {
    private static final String ON_THE_PLUGIN = "Ran in [\\d.]+ s on the (host|cuDF) engine";

    private final Path launcher = BuildOutput.checkout().resolve("bin/flink-gpu");

    @TempDir Path folder;

    @Test
    void runsTheExampleScriptThroughASymlinkFromAnotherFolder() throws Exception {
        Path link = Files.createSymbolicLink(folder.resolve("link"), launcher);
        String example =
                Files.readString(BuildOutput.checkout().resolve("examples/sql/top-products.sql"));
        Files.writeString(
                folder.resolve("example.sql"),
                example.replace("/tmp/flink-gpu-example", folder.toString()));

        assertThat(run(0, Map.of("FLINK_GPU_JAVA_OPTS", ""), link, "sql", "example.sql"))
                .containsPattern("Gpu\\w*Join")
                .containsPattern("mug \\| +72.90 \\|\\R\\| +kettle \\| +71.00 \\|")
                .containsPattern(ON_THE_PLUGIN)
                .doesNotContain("building", " INFO ", "SLF4J");
    }

    @ParameterizedTest
    @ValueSource(strings = {"paimon", "iceberg"})
    void runsTheExampleOfATableFormat(String format) throws Exception {
        Path checkout = BuildOutput.checkout();
        for (String jar :
                Files.readString(checkout.resolve("lakehouse/target/connectors.txt")).split(":")) {
            Files.createSymbolicLink(folder.resolve(Path.of(jar).getFileName()), Path.of(jar));
        }
        Files.writeString(
                folder.resolve("example.sql"),
                Files.readString(checkout.resolve("examples/sql/" + format + ".sql"))
                        .replace("/tmp/flink-gpu-example", folder.toString()));

        assertThat(run(0, Map.of(), launcher, "sql", "example.sql"))
                .contains("GpuSink(table=[lake.shop.sales]", "GpuScan")
                .containsPattern("2025-01-06 \\| +71.00 \\|\\R\\| 2025-01-07 \\| +100.98 \\|")
                .containsPattern(ON_THE_PLUGIN);
    }

    @Test
    void reportsAFailedQueryWithNoStackTrace() throws Exception {
        Files.writeString(
                folder.resolve("bad.sql"),
                "-- Divides by zero.\nSELECT 1 / x FROM (VALUES (0), (1)) AS t (x);");

        assertThat(run(1, Map.of(), launcher, "sql", "bad.sql"))
                .containsPattern("bad.sql:2: .*/ by zero")
                .doesNotContain("\tat ");
    }

    @Test
    void worksFromTheTarballAndSaysWhenItsCudfDoesNotSuit() throws Exception {
        run(0, Map.of(), Path.of("tar"), "xzf", BuildOutput.tarball().toString());
        Path home = folder.resolve("flink-gpu-" + BuildOutput.version());
        Path unpacked = home.resolve("bin/flink-gpu");
        Files.writeString(
                folder.resolve("sum.sql"),
                "SELECT SUM(x) AS total FROM (VALUES (40), (2)) AS t (x)");

        assertThat(run(0, Map.of(), unpacked, "sql", "-Dtable.gpu.placement=always", "sum.sql"))
                .containsPattern("\\| +42 \\|")
                .containsPattern(ON_THE_PLUGIN);

        try (Stream<Path> jars = Files.list(home.resolve("cudf"))) {
            Files.move(jars.findFirst().orElseThrow(), home.resolve("cudf/cudf-1.0-cuda13.jar"));
        }
        Path smi = Files.createDirectory(folder.resolve("driver")).resolve("nvidia-smi");
        for (String banner : List.of("CUDA Version: 12.4", "CUDA UMD Version: 12.9")) {
            Files.writeString(smi, "#!/bin/sh\necho '| " + banner + " |'\n");
            Files.setPosixFilePermissions(smi, PosixFilePermissions.fromString("rwx------"));
            assertThat(
                            run(
                                    0,
                                    Map.of("PATH", smi.getParent() + ":" + System.getenv("PATH")),
                                    unpacked,
                                    "--version"))
                    .contains("the driver supports CUDA 12");
        }
        assertThat(run(0, Map.of("FLINK_GPU_CUDA", "12"), unpacked, "--version"))
                .contains(
                        "needs CUDA 13",
                        "ai.rapids:cudf:1.0:cuda12",
                        "flink-gpu " + BuildOutput.version());
    }

    @Test
    void namesAMissingOrOldJava() throws Exception {
        Map<String, String> environment = Map.of("JAVA_HOME", folder.toString());
        assertThat(run(1, environment, launcher, "demo"))
                .contains("has no bin/java")
                .hasLineCount(1);

        Path java = Files.createDirectory(folder.resolve("bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\necho 'openjdk version \"1.8.0_402\"' >&2\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        assertThat(run(1, environment, launcher, "demo"))
                .contains("is Java 8: install JDK 17")
                .hasLineCount(1);
    }

    @Test
    void namesAnEntryOfTheExtraClasspathThatIsMissing() throws Exception {
        Files.createFile(folder.resolve("a b.jar"));
        Files.createDirectory(folder.resolve("classes"));
        String present = "a b.jar:classes::" + folder + "/*";

        assertThat(run(0, Map.of("FLINK_GPU_CLASSPATH", present), launcher, "--version"))
                .contains("flink-gpu " + BuildOutput.version());
        assertThat(run(1, Map.of("FLINK_GPU_CLASSPATH", present + ":gone.jar"), launcher, "demo"))
                .contains("FLINK_GPU_CLASSPATH has gone.jar, which does not exist")
                .hasLineCount(1);
        assertThat(run(1, Map.of("FLINK_GPU_CLASSPATH", "classes/*"), launcher, "demo"))
                .contains("FLINK_GPU_CLASSPATH has classes/*, which matches no jar")
                .hasLineCount(1);
    }

    @Test
    void benchChecksAgainstBothPeersAndWritesJson() throws Exception {
        assertThat(
                        run(
                                0,
                                Map.of(),
                                launcher,
                                "bench",
                                "tpch",
                                "--scale=0.01",
                                "--queries=10,14",
                                "--passes=1"))
                .containsPattern("q10 .* = duckdb, = flink")
                .containsPattern("q14 .* = duckdb, = flink")
                .contains("Speed-up over flink", "All answers agree.");
        assertThat(folder.resolve("tpch-sf0.01.json")).content().contains("\"complete\" : true");
    }

    @Test
    @Tag("slow")
    void benchLoadsEachTableFormatAndComparesThem() throws Exception {
        assertThat(
                        run(
                                0,
                                Map.of(),
                                launcher,
                                "bench",
                                "tpch",
                                "--scale=0.01",
                                "--queries=14",
                                "--passes=1",
                                "--engines=plugin,duckdb",
                                "--table-format=paimon,iceberg"))
                .containsPattern("(?s)in paimon .*= duckdb.*in iceberg .*= duckdb")
                .contains("as long for TPC-H in iceberg as for TPC-H in paimon");

        assertThat(
                        run(
                                0,
                                Map.of(),
                                launcher,
                                "bench",
                                "lakehouse",
                                "--scale=0.01",
                                "--passes=1",
                                "--engines=plugin,duckdb"))
                .containsPattern("scan_updated .* = duckdb")
                .containsPattern("write_paimon .* = duckdb")
                .containsPattern("write_iceberg .* = duckdb");
    }

    @Test
    @Tag("slow")
    void demoShowsAPlanAgreesWithStockFlinkAndSavesItsClasses() throws Exception {
        assertThat(run(0, Map.of(), launcher, "demo"))
                .containsPattern("Gpu\\w*Join")
                .containsPattern("ran on the (host|cuDF) engine")
                .contains("Speed-up over flink", "All answers agree.");

        assertThat(run(0, Map.of("FLINK_GPU_JAVA_OPTS", "-verbose:class"), launcher, "--version"))
                .contains("io.flinkgpu.cli.Main source: shared objects file");

        Path archive = folder.resolve("flink-gpu/classes.jsa");
        Files.delete(archive);
        Files.writeString(archive, "damaged");
        assertThat(run(0, Map.of(), launcher, "--version"))
                .startsWith("flink-gpu ")
                .hasLineCount(1);
    }

    private String run(
            int exitCode, Map<String, String> environment, Path program, String... arguments)
            throws Exception {
        ProcessBuilder command = new ProcessBuilder(program.toString()).directory(folder.toFile());
        command.command().addAll(List.of(arguments));
        command.environment().put("XDG_CACHE_HOME", folder.toString());
        command.environment().put("FLINK_GPU_JAVA_OPTS", ChildProcess.QUICK_START);
        command.environment().putAll(environment);
        try (ChildProcess process =
                new ChildProcess(command, Files.createTempFile(folder, "output", ".log"))) {
            assertThat(process.awaitExit()).as(process.output()).isEqualTo(exitCode);
            return process.output();
        }
    }
}
