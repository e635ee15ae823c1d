package io.flinkgpu.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The nightly pipeline of examples/sql, with its tables in a folder of the test. */
final class NightlyExample {
    private NightlyExample() {}

    /** Writes the raw files, and gives the pipeline's script. None of its own tables exists yet. */
    static Path deliver(Path folder) throws IOException {
        Files.createSymbolicLink(
                folder.resolve("paimon-flink-2.2-2.0.0.jar"),
                Path.of("target/job-libraries/paimon-flink-2.2.jar").toAbsolutePath());
        Commands.run(0, "sql", copy("nightly-input.sql", folder).toString());
        return copy("nightly.sql", folder);
    }

    private static Path copy(String script, Path folder) throws IOException {
        return Files.writeString(
                folder.resolve(script),
                Files.readString(Path.of("../examples/sql", script))
                        .replace("/tmp/flink-gpu-example", folder.toString()));
    }
}
