package io.flinkgpu.cli.compare;

import static io.flinkgpu.cli.script.Counts.rows;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.cli.compare.rows.Difference;
import io.flinkgpu.hook.LogicalQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.util.function.FunctionUtils;

/**
 * Runs one query with and without the plugin, and decides whether the answers agree.
 *
 * <p>Ties and the last digits of float sums can change anything that is computed from them, so no
 * rule about two results can allow for them. If the answers differ and the query has such a cause,
 * it is rewritten to have only one correct answer, and both sides run that.
 */
final class QueryComparison {
    private final QueryRunner runner;
    private final LogicalQuery query;
    private final AnswerCheck check;
    private final List<String> notes = new ArrayList<>();
    private Optional<Outcome.Times> times = Optional.empty();

    /**
     * @param ordered whether the order of a final {@code ORDER BY} is part of the answer
     */
    QueryComparison(QueryRunner runner, LogicalQuery query, boolean ordered) {
        this.runner = runner;
        this.query = query;
        this.check = new AnswerCheck(query.variation(), ordered ? query.orderColumns() : List.of());
    }

    Outcome run() throws Exception {
        // The first run warms the JVM and the page cache, which must not flatter the plugin.
        Run first = runner.withPlugin(query.operation());
        Run second = runner.onStockFlink(query.operation());
        if (!(first instanceof Run.Finished plugin && second instanceof Run.Finished stock)) {
            return failure(first, second);
        }
        times = Optional.of(new Outcome.Times(plugin, stock));
        AnswerCheck.Result result = check.compare(plugin, stock);
        if (result.difference().isNone()) {
            return agreement(result, stock, "");
        } else if (!check.unrepeatableRows().isEmpty()) {
            return outcome(
                    Verdict.NOT_COMPARED,
                    "the answers differ, as they may: the rows are chosen by "
                            + check.unrepeatableRows());
        }

        LogicalQuery settled = query;
        List<String> changes = new ArrayList<>();
        if (check.dependsOnFloatSums()) {
            settled = settled.roundingFloatSums();
            changes.add("float sums rounded to 9 digits");
        }
        if (settled.hasTies(FunctionUtils.uncheckedFunction(this::mayHaveRows))) {
            settled = settled.breakingTies();
            changes.add("ties broken by the other columns");
        }
        return changes.isEmpty()
                ? disagreement(query, result, stock, "")
                : runAgain(settled, " with " + String.join(" and ", changes), result, plugin);
    }

    private Outcome runAgain(
            LogicalQuery settled, String how, AnswerCheck.Result before, Run.Finished asWritten)
            throws Exception {
        notes.add(
                "As the query is written, %s. It ran again on both sides%s."
                        .formatted(describe(before.difference()), how));
        Run first = runner.withPluginAllowingFallback(settled.operation());
        Run second = runner.onStockFlink(settled.operation());
        if (second instanceof Run.Failed failed) {
            // Nothing has explained the difference, so it stands.
            notes.add("Stock Flink cannot run it that way: " + failed.reason());
            return different(before, asWritten, "");
        }
        if (!(first instanceof Run.Finished plugin && second instanceof Run.Finished stock)) {
            return failure(first, second);
        }
        AnswerCheck.Result result = check.compare(plugin, stock);
        if (!result.difference().isNone()) {
            return disagreement(settled, result, stock, "," + how);
        } else if (plugin.engine() == EngineUse.NONE && asWritten.engine() != EngineUse.NONE) {
            notes.add("That run used none of the plugin's operators, so it did not check them.");
            return agreement(result, stock, "," + how).incomplete();
        }
        return agreement(result, stock, "," + how);
    }

    private boolean mayHaveRows(QueryOperation search) throws Exception {
        return !(runner.onStockFlink(search) instanceof Run.Finished run) || run.rows().count() > 0;
    }

    private Outcome agreement(AnswerCheck.Result result, Run.Finished stock, String how) {
        notes.addAll(result.omissions());
        if (result.difference().inexact() > 0) {
            notes.add(
                    "Float sums differ in their last digits in %s, as the order of the additions allows."
                            .formatted(rows(result.difference().inexact())));
        }
        if (stock.rows().count() == 0) {
            return outcome(Verdict.EMPTY, "neither run gave a row" + how);
        }
        return outcome(
                result.omissions().isEmpty() ? Verdict.SAME : Verdict.PARTLY_COMPARED,
                rows(stock.rows().count()) + how);
    }

    /** A table may change between runs, and a function may be random without declaring it. */
    private Outcome disagreement(
            LogicalQuery ran, AnswerCheck.Result result, Run.Finished stock, String how)
            throws Exception {
        if (runner.onStockFlink(ran.operation()) instanceof Run.Finished again
                && !check.compare(again, stock).difference().isNone()) {
            return outcome(
                    Verdict.NOT_COMPARED,
                    "the answers differ, but so do those of two runs on stock Flink");
        }
        return different(result, stock, how);
    }

    private Outcome different(AnswerCheck.Result result, Run.Finished run, String how) {
        notes.addAll(result.omissions());
        return new Outcome(
                Verdict.DIFFERENT,
                describe(result.difference()) + how,
                times,
                notes,
                ExampleTable.of(result.difference().examples(), run));
    }

    private Outcome failure(Run plugin, Run stock) {
        if (plugin instanceof Run.Failed ours && stock instanceof Run.Failed theirs) {
            if (!ours.equals(theirs)) {
                notes.add("With the plugin, the error is: " + ours.reason());
            }
            return outcome(Verdict.FAILED, "stock Flink fails too: " + theirs.reason());
        }
        return outcome(
                Verdict.DIFFERENT,
                plugin instanceof Run.Failed ours
                        ? "it fails only with the plugin: " + ours.reason()
                        : "it fails only on stock Flink: " + ((Run.Failed) stock).reason());
    }

    private Outcome outcome(Verdict verdict, String finding) {
        return new Outcome(verdict, finding, times, notes, "");
    }

    private static String describe(Difference difference) {
        return difference.firstMisplaced().isPresent()
                ? String.format(
                        Locale.ROOT,
                        "the rows are the same, but their order differs from row %,d on",
                        difference.firstMisplaced().getAsLong() + 1)
                : "the plugin alone gives %s, and stock Flink alone %s"
                        .formatted(rows(difference.onlyActual()), rows(difference.onlyExpected()));
    }
}
