package io.flinkgpu.cli.report;

import io.flinkgpu.cli.script.Script;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * All that a report shows.
 *
 * @param script the file's name
 * @param summary nothing in a profile
 */
@Internal
public record ScriptReport(
        String script, Optional<ScriptSummary> summary, List<StatementReport> statements) {
    public static ScriptReport ofProfile(Script script, List<StatementReport> statements) {
        return new ScriptReport(script.file().toString(), Optional.empty(), statements);
    }

    public static ScriptReport withSummary(
            Script script, List<StatementReport> statements, List<ScriptSummary.Warning> warnings) {
        return new ScriptReport(
                script.file().toString(),
                Optional.of(new ScriptSummary(statements, warnings)),
                List.copyOf(statements));
    }

    public ScriptReport withoutPlans() {
        return new ScriptReport(script, summary, List.of());
    }

    boolean isEmpty() {
        return statements.isEmpty()
                && summary.map(known -> known.statements().isEmpty()).orElse(true);
    }
}
