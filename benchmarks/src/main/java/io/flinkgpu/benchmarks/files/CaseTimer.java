package io.flinkgpu.benchmarks.files;

import io.flinkgpu.benchmarks.report.TimeProfile;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.run.QueryRunner;
import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.benchmarks.session.RootCause;
import io.flinkgpu.runtime.stage.JobReport;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Times the cases of {@link FileBenchmark}. It prints a line for each with the plugin's and stock
 * Flink's times, and remembers whether every answer agreed.
 */
final class CaseTimer {
    private static final String LINE = "%-11s %10s %10s %12s %12s %9s  %s";
    static final String HEADING =
            LINE.formatted(
                    "case",
                    "first (s)",
                    "last (s)",
                    "flink first",
                    "flink last",
                    "speed-up",
                    "engine");

    private final PrintWriter out;
    private final int passes;
    private final Duration limit;
    private final TimeProfile profile = new TimeProfile();
    private boolean sound = true;

    CaseTimer(PrintWriter out, int passes, Duration limit) {
        this.out = out;
        this.passes = passes;
        this.limit = limit;
    }

    /** Runs a statement that is not timed, and has to succeed. */
    static void prepare(QueryRunner runner, String sql) {
        try {
            if (runner.run(sql, Duration.ofDays(1)) instanceof Outcome.Failed failed) {
                throw new IllegalStateException(RootCause.of(failed.cause()), failed.cause());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    List<Outcome> time(QueryRunner runner, String sql) throws InterruptedException {
        List<Outcome> runs = new ArrayList<>();
        while (runs.size() < passes) {
            runs.add(runner.run(sql, limit));
        }
        return runs;
    }

    /** Gives the seconds of the plugin's last pass, or NaN. */
    double compare(FileBenchmark.Case name, List<Outcome> plugin, List<Outcome> flink) {
        Outcome stock = flink.get(flink.size() - 1);
        Outcome last = plugin.get(plugin.size() - 1);
        JobReport report = last instanceof Outcome.Finished done ? done.report() : null;
        EngineUse engine = report == null ? EngineUse.NONE : EngineUse.of(report);
        out.println(
                LINE.formatted(
                        name,
                        cell(plugin.get(0)),
                        cell(last),
                        cell(flink.get(0)),
                        cell(stock),
                        Double.isNaN(seconds(stock) / seconds(last))
                                ? "-"
                                : String.format(
                                        Locale.ROOT, "%.1f", seconds(stock) / seconds(last)),
                        engine.label()
                                + (report != null && report.hostEvaluatedRows() > 0
                                        ? ", " + report.hostEvaluatedRows() + " rows on the CPU"
                                        : "")));
        for (int pass = 1; pass <= plugin.size(); pass++) {
            checkSame("the plugin's answer", plugin.get(pass - 1), stock);
            profile.add(pass, name.toString(), plugin.get(pass - 1));
        }
        if (report != null && engine == EngineUse.NONE) {
            complain("no task ran on the plugin");
        }
        return seconds(last);
    }

    /** Answers that cannot be compared count as a fault too. */
    void checkSame(String subject, Outcome actual, Outcome expected) {
        if (actual instanceof Outcome.Finished ours
                && expected instanceof Outcome.Finished theirs) {
            if (!ours.answer().rows().equals(theirs.answer().rows())) {
                complain(
                        subject
                                + " is "
                                + ours.answer().rows()
                                + ", and not "
                                + theirs.answer().rows());
            }
        } else {
            Outcome broken = actual instanceof Outcome.Finished ? expected : actual;
            complain(
                    subject
                            + " is unchecked: "
                            + (broken instanceof Outcome.Failed failed
                                    ? RootCause.of(failed.cause())
                                    : "a run reached the time limit"));
        }
    }

    TimeProfile profile() {
        return profile;
    }

    boolean isSound() {
        return sound;
    }

    private void complain(String problem) {
        sound = false;
        out.println("  " + problem);
    }

    private static double seconds(Outcome outcome) {
        return outcome instanceof Outcome.Finished done ? done.seconds() : Double.NaN;
    }

    private static String cell(Outcome outcome) {
        return Double.isNaN(seconds(outcome))
                ? "-"
                : String.format(Locale.ROOT, "%.2f", seconds(outcome));
    }
}
