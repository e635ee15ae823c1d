package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.files.FileBenchmark;
import io.flinkgpu.benchmarks.report.Machine;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu bench files}, which times reading and writing files of each format against stock
 * Flink.
 */
@Command(
        name = "files",
        description =
                "Times scans of each file format, small files, writing and S3 against stock Flink.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class FilesCommand implements Callable<Integer> {
    @Spec CommandSpec spec;

    @Option(
            names = "--scale",
            required = true,
            paramLabel = "N",
            description = "The TPC-H scale factor; 1 takes about 6 GB with all copies of lineitem.")
    double scale;

    @Mixin TpchDataOption data;

    @Option(
            names = "--cases",
            split = ",",
            paramLabel = "NAME",
            description = "What to time: ${COMPLETION-CANDIDATES}. Default: all.")
    List<FileBenchmark.Case> cases = List.of(FileBenchmark.Case.values());

    @Option(
            names = "--small-files",
            paramLabel = "N",
            defaultValue = "5000",
            description = "The files of the cases small and tiny. Default: ${DEFAULT-VALUE}.")
    int smallFiles;

    @Option(
            names = "--latency",
            paramLabel = "MILLISECONDS",
            defaultValue = "30",
            description = "Added to each request of the case s3. Default: ${DEFAULT-VALUE}.")
    int latency;

    @Option(
            names = "--passes",
            paramLabel = "N",
            defaultValue = "2",
            description = "Passes of the plugin and of stock Flink. Default: ${DEFAULT-VALUE}.")
    int passes;

    @Option(
            names = "--time-limit",
            paramLabel = "SECONDS",
            defaultValue = "300",
            description = "Cancel a run after this long. Default: ${DEFAULT-VALUE}.")
    int timeLimit;

    @Option(
            names = "--profile",
            description = "Split each of the plugin's queries into its phases, stages and steps.")
    boolean profile;

    @Mixin FlinkOptions flinkOptions;

    @Override
    public Integer call() throws IOException, SQLException, InterruptedException {
        if (smallFiles < 1 || passes < 1 || timeLimit < 1 || latency < 0) {
            throw new ParameterException(
                    spec.commandLine(),
                    "--small-files, --passes and --time-limit must be at least 1, and --latency at least 0");
        }
        Path directory = data.directory(scale);
        PrintWriter out = spec.commandLine().getOut();
        out.printf(
                "TPC-H at scale %s in %s%n%s%n%n",
                DataSet.scaleText(scale), directory, Machine.detect().describe());
        return new FileBenchmark(
                                directory,
                                scale,
                                EnumSet.copyOf(cases),
                                smallFiles,
                                Duration.ofMillis(latency),
                                passes,
                                Duration.ofSeconds(timeLimit),
                                profile,
                                flinkOptions.values)
                        .run(out)
                ? 0
                : 1;
    }
}
