package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.report.EstimateErrors;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code flink-gpu bench estimates}, which checks and calibrates {@code sql --assess}. */
@Command(
        name = "estimates",
        description =
                "Holds the estimates of sql --assess against the plugin's times in the records of benchmarks. Runs nothing.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class EstimatesCommand implements Callable<Integer> {
    @Spec CommandSpec spec;

    @Parameters(
            paramLabel = "RECORD",
            arity = "1..*",
            description = "The JSON files of runs with stock Flink and with the plugin on a GPU.")
    List<Path> records;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        out.print(EstimateErrors.of(records));
        out.flush();
        return 0;
    }
}
