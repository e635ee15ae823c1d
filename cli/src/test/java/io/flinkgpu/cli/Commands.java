package io.flinkgpu.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the command in the test's own JVM. */
final class Commands {
    private Commands() {}

    /** Checks the exit code, and gives all that the command printed. */
    static String run(int exitCode, String... arguments) {
        StringWriter printed = new StringWriter();
        PrintWriter out = new PrintWriter(printed, true);
        assertThat(Main.commandLine().setOut(out).setErr(out).execute(arguments))
                .as(printed::toString)
                .isEqualTo(exitCode);
        return printed.toString();
    }

    /** Each file and folder under a folder, with its size and the time of its last change. */
    static Map<Path, String> files(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.collect(
                    Collectors.toMap(
                            path -> path,
                            path -> path.toFile().length() + " " + path.toFile().lastModified()));
        }
    }
}
