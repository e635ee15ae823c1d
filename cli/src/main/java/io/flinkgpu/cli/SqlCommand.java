package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import io.flinkgpu.cli.script.Script;
import io.flinkgpu.cli.script.ScriptException;
import io.flinkgpu.cli.script.ScriptRunner;
import io.flinkgpu.cli.script.StatementExecutor;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.table.api.TableEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu sql}, which runs a SQL script on an embedded Flink with the plugin, and can
 * write a profile of its jobs.
 */
@Command(
        name = "sql",
        description = "Runs a SQL script in batch mode on an embedded Flink with the plugin.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class SqlCommand implements Callable<Integer> {
    @Spec CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "Flink SQL statements, separated by semicolons.")
    Path file;

    @Option(
            names = "--profile",
            description =
                    "Also write each job's plan with what was measured, by default to FILE's name with .profile.html in this folder.")
    boolean profile;

    @Mixin ReportOptions report;

    @Mixin FlinkOptions flinkOptions;

    @Override
    public Integer call() throws ScriptException, IOException {
        if (!profile && (report.output != null || report.format != null)) {
            throw new ParameterException(
                    spec.commandLine(), "--output and --format go with --profile");
        }
        Script script = Script.read(file);
        if (profile && report.output == null && report.format == null) {
            report.output =
                    Path.of(file.toFile().getName().replaceFirst("\\.sql$", "") + ".profile.html");
        }
        report.check(script);
        PrintWriter out = spec.commandLine().getOut();
        Map<String, String> options = flinkOptions.forScripts();
        try (EmbeddedCluster cluster = new EmbeddedCluster(options)) {
            TableEnvironment session = cluster.newSession();
            StatementExecutor execution = new StatementExecutor(session, out);
            try {
                new ScriptRunner(session, out, execution).run(script);
            } finally {
                // The jobs before a failure may have taken hours.
                if (profile) {
                    report.write(script, execution.reports(), out);
                }
            }
        }
        return 0;
    }
}
