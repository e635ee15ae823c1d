package io.flinkgpu.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinkgpu.benchmarks.session.EmbeddedCluster;
import io.flinkgpu.cli.compare.StatementComparer;
import io.flinkgpu.cli.dryrun.ScratchFolder;
import io.flinkgpu.cli.script.ProgressLine;
import io.flinkgpu.cli.script.Script;
import io.flinkgpu.cli.script.ScriptException;
import io.flinkgpu.cli.script.ScriptRunner;
import io.flinkgpu.cli.script.StatementExecutor;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.table.api.TableEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code flink-gpu sql}, which runs a SQL script on an embedded Flink with the plugin. It can also
 * write a profile of the jobs, or compare their answers with stock Flink's.
 */
@Command(
        name = "sql",
        description = "Runs a SQL script in batch mode on an embedded Flink with the plugin.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class SqlCommand implements Callable<Integer> {
    /** The property by which bin/flink-gpu says that standard error is a terminal. */
    private static final String ON_TERMINAL = "flinkgpu.terminal";

    @Spec CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "Flink SQL statements, separated by semicolons.")
    Path file;

    @Option(
            names = "--profile",
            description =
                    "Also write each job's plan with what was measured, by default to FILE's name with .profile.html in this folder.")
    boolean profile;

    @Option(
            names = "--compare",
            description =
                    "Write nothing, but run each query and the SELECT of each insert with and without the plugin. Exits with 1 if their rows differ.")
    boolean compare;

    @Mixin ReportOptions report;

    @Mixin FlinkOptions flinkOptions;

    @Override
    public Integer call() throws ScriptException, IOException {
        if (!profile && (report.output != null || report.format != null)) {
            throw new ParameterException(
                    spec.commandLine(), "--output and --format go with --profile");
        }
        if (profile && compare) {
            throw new ParameterException(
                    spec.commandLine(), "--profile and --compare do not go together");
        }
        Script script = Script.read(file);
        if (profile && report.output == null && report.format == null) {
            report.output =
                    Path.of(file.toFile().getName().replaceFirst("\\.sql$", "") + ".profile.html");
        }
        report.check(script);
        Map<String, String> options = flinkOptions.forScripts();
        try (EmbeddedCluster cluster = new EmbeddedCluster(options);
                ProgressLine progress =
                        new ProgressLine(spec.commandLine().getErr(), cluster::runningJobs)) {
            if (Boolean.getBoolean(ON_TERMINAL)) {
                progress.start();
                spec.commandLine().setOut(new PrintWriter(System.out, true, UTF_8));
            }
            return compare
                    ? compare(script, cluster.newSession(), progress, options)
                    : execute(script, cluster.newSession(), progress);
        }
    }

    private int execute(Script script, TableEnvironment session, ProgressLine progress)
            throws ScriptException, IOException {
        PrintWriter out = spec.commandLine().getOut();
        StatementExecutor execution = new StatementExecutor(session, out);
        try {
            new ScriptRunner(session, out, progress.following(execution)).run(script);
        } finally {
            // The jobs before a failure may have taken hours.
            if (profile) {
                report.write(script, execution.reports(), out);
            }
        }
        return ExitCode.OK;
    }

    private int compare(
            Script script,
            TableEnvironment session,
            ProgressLine progress,
            Map<String, String> options)
            throws ScriptException, IOException {
        PrintWriter out = spec.commandLine().getOut();
        try (ScratchFolder scratch = new ScratchFolder(options)) {
            StatementComparer comparer =
                    new StatementComparer(session, script, scratch.path(), out);
            new ScriptRunner(
                            session,
                            new PrintWriter(Writer.nullWriter()),
                            progress.following(comparer))
                    .run(script);
            comparer.printSummary();
            return comparer.foundFault() ? ExitCode.SOFTWARE : ExitCode.OK;
        }
    }
}
