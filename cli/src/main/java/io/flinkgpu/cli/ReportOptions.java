package io.flinkgpu.cli;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.cli.report.ReportFormat;
import io.flinkgpu.cli.report.ScriptReport;
import io.flinkgpu.cli.report.StatementReport;
import io.flinkgpu.cli.script.Script;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The command-line options {@code --output} and {@code --format}, which say where and how {@code
 * explain} and {@code sql --profile} write their report.
 */
final class ReportOptions {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "REPORT",
            description = "The file to write the report to.")
    @Nullable Path output;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "text, json or html. Default: by the ending of the report's name.")
    @Nullable ReportFormat format;

    /** Fails now if the report could not be written later, or would replace the script. */
    void check(Script script) throws IOException {
        if (output != null) {
            checkArgument(
                    !Files.isDirectory(output), "%s is a folder: give --output a file", output);
            checkArgument(
                    Files.isDirectory(output.toAbsolutePath().resolveSibling(".")),
                    "The folder of %s does not exist",
                    output);
            checkArgument(
                    !Files.exists(output) || !Files.isSameFile(output, script.file()),
                    "%s is the script: give --output another file",
                    output);
            checkArgument(
                    Files.isWritable(
                            Files.exists(output)
                                    ? output
                                    : output.toAbsolutePath().resolveSibling(".")),
                    "%s cannot be written: give --output another file",
                    output);
        }
    }

    void write(Script script, List<StatementReport> statements, PrintWriter out)
            throws IOException {
        write(ScriptReport.ofProfile(script, statements), out);
    }

    void write(ScriptReport content, PrintWriter out) throws IOException {
        ReportFormat chosen =
                format != null ? format : ReportFormat.ofFile(Objects.toString(output, ""));
        String report = chosen.render(content);
        if (output == null) {
            out.print(report);
        } else {
            Files.writeString(output, report);
            out.println("Wrote " + output);
        }
        out.flush();
    }
}
