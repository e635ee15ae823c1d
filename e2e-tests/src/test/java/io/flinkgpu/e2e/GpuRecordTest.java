package io.flinkgpu.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs tools/GpuRecord.java on a made-up checkout. */
class GpuRecordTest {
    private static final String CUDF = "module/src/main/java/cudf/";

    @TempDir Path checkout;

    @BeforeEach
    void makeCheckout() throws IOException {
        Files.createDirectory(checkout.resolve("tools"));
        for (String name : List.of("Kept", "Edited", "kernel/Gone", "../Host")) {
            write(CUDF + name + ".java", "class A {}\n");
        }
        // In two parts, or this class would count as a GPU test itself.
        write("module/src/test/java/RanTest.java", "@Tag(" + "\"gpu\")");
        write("module/src/test/java/CrashedITCase.java", "@OnEach" + "Engine");
        write("module/src/test/java/HostTest.java", "");
    }

    @Test
    void recordsARunAndThenListsTheCudfFilesThatDiffer() throws Exception {
        write(
                "reports/1/TEST-a.RanTest.xml",
                """
                <testsuite>
                  <testcase classname="a.RanTest" name="passes"/>
                  <testcase classname="a.RanTest" name="fails(int)[1]"><failure/></testcase>
                  <testcase classname="a.RanTest" name="fails(int)[2]"><error/></testcase>
                </testsuite>""");
        write(
                "reports/2/TEST-junit-jupiter.xml",
                """
                <testsuite>
                  <testcase classname="a.RanTest" name="talks()"><system-out>error</system-out></testcase>
                  <testcase classname="a.RanTest" name="skips()"><skipped/></testcase>
                </testsuite>""");

        run(1, "write", "--commit=abc", "--card=Some GPU", "--driver=1.2", "reports");

        assertThat(Files.readAllLines(checkout.resolve("tools/gpu-record.txt")))
                .startsWith("commit: abc", "card: Some GPU", "driver: 1.2")
                .containsSequence(
                        "tests: 2 passed, 2 failed, 1 skipped",
                        "failed: a.RanTest#fails",
                        "not run: CrashedITCase",
                        "")
                .contains("a869c2849526 " + CUDF + "Kept.java");

        write(CUDF + "Edited.java", "class B {}\n");
        write(CUDF + "../Host.java", "class B {}\n");
        write(CUDF + "New.java", "");
        Files.delete(checkout.resolve(CUDF + "kernel/Gone.java"));
        assertThat(run(0, "changes").lines().filter(line -> line.endsWith(".java")))
                .containsExactly(
                        "  changed " + CUDF + "Edited.java",
                        "  added " + CUDF + "New.java",
                        "  removed " + CUDF + "kernel/Gone.java");
    }

    @Test
    void writesNoRecordWithoutReportsAndCopesWithoutOne() throws Exception {
        assertThat(run(2, "write", "module")).contains("no report");
        assertThat(run(0, "changes")).contains("no record");
    }

    private void write(String name, String content) throws IOException {
        Path file = checkout.resolve(name).normalize();
        Files.createDirectories(file.getParent());
        Files.writeString(file, content);
    }

    private String run(int exitCode, String... arguments) throws Exception {
        ProcessBuilder command =
                new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        Path.of("../tools/GpuRecord.java").toAbsolutePath().toString());
        command.command().addAll(List.of(arguments));
        Process process = command.directory(checkout.toFile()).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(exitCode);
        return output;
    }
}
