package io.flinkgpu.planner.pass;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.PlanNode;
import java.util.Locale;

/**
 * What running some nodes on the GPU saves and what it costs, in conversions of one narrow row.
 *
 * @param overhead what nodes lose that have too few rows for their fixed costs
 * @param rows those that have to be converted
 * @param isKnown whether all this rests on real row counts, and not on Flink's default
 */
record Payoff(double gain, double overhead, double conversions, double rows, boolean isKnown) {
    private static final Reason POOR =
            Reason.of(
                    "it would not repay the conversions around it",
                    "set '"
                            + GpuOptions.PLACEMENT.key()
                            + "' to 'always' to run it on the GPU anyway");

    static Payoff ofGain(PlanNode node, double gain) {
        return new Payoff(Math.max(0, gain), Math.max(0, -gain), 0, 0, node.size().isKnown());
    }

    static Payoff ofConversion(PlanNode node, double cost) {
        return new Payoff(0, 0, cost, node.size().rows(), node.size().isKnown());
    }

    Payoff plus(Payoff other) {
        return new Payoff(
                gain + other.gain,
                overhead + other.overhead,
                conversions + other.conversions,
                rows + other.rows,
                isKnown && other.isKnown);
    }

    double profit() {
        return gain - overhead - conversions;
    }

    /** Why the nodes stay on Flink, given that they make no profit. */
    Reason reason() {
        return POOR.withFigures(
                String.format(
                                Locale.ROOT,
                                "it gains %,.0f, and costs %,.0f to convert %s%,.0f rows",
                                gain,
                                conversions,
                                isKnown ? "about " : "an assumed ",
                                rows)
                        + (overhead > 0
                                ? String.format(Locale.ROOT, " and %,.0f to set up", overhead)
                                : ""));
    }
}
