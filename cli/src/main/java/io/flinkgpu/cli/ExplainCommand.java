package io.flinkgpu.cli;

import io.flinkgpu.cli.dryrun.ScratchFolder;
import io.flinkgpu.cli.report.ScriptReport;
import io.flinkgpu.cli.script.Script;
import io.flinkgpu.cli.script.ScriptException;
import io.flinkgpu.cli.script.ScriptRunner;
import io.flinkgpu.cli.script.StatementExplainer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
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

    @Option(names = "--summary", description = "Leave out the plans.")
    boolean onlySummary;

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
        try (ScratchFolder scratch = new ScratchFolder(options)) {
            explain(script, session, new StatementExplainer(session, scratch.path()));
        }
        return 0;
    }

    private void explain(Script script, TableEnvironment session, StatementExplainer explainer)
            throws ScriptException, IOException {
        List<ScriptException> failures = new ArrayList<>();
        try {
            new ScriptRunner(session, new PrintWriter(Writer.nullWriter()), explainer).run(script);
        } catch (ScriptException fatal) {
            failures.add(fatal);
        }
        ScriptReport content = explainer.report(script);
        if (failures.isEmpty() || !content.statements().isEmpty()) {
            report.write(
                    onlySummary ? content.withoutPlans() : content, spec.commandLine().getOut());
        }
        failures.addAll(0, explainer.failures());
        if (!failures.isEmpty()) {
            // Main prints the one that is thrown.
            ScriptException last = failures.remove(failures.size() - 1);
            failures.forEach(failure -> spec.commandLine().getErr().println(failure.getMessage()));
            throw last;
        }
    }
}
