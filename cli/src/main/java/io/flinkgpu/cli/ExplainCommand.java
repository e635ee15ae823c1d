package io.flinkgpu.cli;

import io.flinkgpu.cli.script.Script;
import io.flinkgpu.cli.script.ScriptException;
import io.flinkgpu.cli.script.ScriptRunner;
import io.flinkgpu.cli.script.StatementExplainer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu explain}, which plans a SQL script without running it, and reports what would
 * run on the GPU and why the rest would not.
 */
@Command(
        name = "explain",
        description =
                "Shows what of a SQL script would run on the GPU, and why the rest would not. Runs nothing, and needs no GPU.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class ExplainCommand implements Callable<Integer> {
    @Spec CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "Flink SQL statements, separated by semicolons.")
    Path file;

    @Mixin ReportOptions report;

    @Mixin FlinkOptions flinkOptions;

    @Override
    public Integer call() throws ScriptException, IOException {
        Script script = Script.read(file);
        report.check(script);
        Map<String, String> options = flinkOptions.forScripts();
        TableEnvironment session =
                TableEnvironment.create(
                        EnvironmentSettings.newInstance()
                                .inBatchMode()
                                .withConfiguration(Configuration.fromMap(options))
                                .build());
        StatementExplainer explanation = new StatementExplainer(session);
        try {
            new ScriptRunner(session, new PrintWriter(Writer.nullWriter()), explanation)
                    .run(script);
        } catch (ScriptException e) {
            // A statement that was skipped may be the cause.
            if (!explanation.reports().isEmpty()) {
                report.write(script, explanation.reports(), spec.commandLine().getOut());
            }
            throw e;
        }
        report.write(script, explanation.reports(), spec.commandLine().getOut());
        return 0;
    }
}
