package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Chooses the build side of each join, and whether to broadcast it, by the bytes that are hashed
 * and sent.
 */
final class JoinStrategies implements Pass {
    /** What hashing a byte costs, where sending a byte through an exchange costs 1. */
    private static final double HASH_COST = 2;

    private static final double COPIED_BROADCAST_COST = 4;
    private static final double FEW_CANDIDATES = 64;

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return plan.transformUp(
                node ->
                        node instanceof JoinNode join && !join.flinkChoice().isBinding()
                                ? join.withStrategy(choose(join, options))
                                : node);
    }

    private static JoinStrategy choose(JoinNode join, PlanOptions options) {
        return Stream.of(
                        new JoinStrategy(1, true),
                        new JoinStrategy(0, true),
                        new JoinStrategy(1, false),
                        new JoinStrategy(0, false))
                .filter(
                        candidate ->
                                !candidate.broadcast() || mayBroadcast(join, candidate, options))
                .filter(candidate -> candidate.build() == 1 || !hasManyCandidatesToTest(join))
                .min(
                        Comparator.comparingDouble(
                                candidate -> cost(join.withStrategy(candidate), options)))
                .orElseThrow();
    }

    /**
     * A semi or anti join that holds its left side sees a row's candidates a batch at a time, and
     * may test all of each batch before the one with the first match. That is cheap only if the
     * candidates are few.
     */
    private static boolean hasManyCandidatesToTest(JoinNode join) {
        SizeEstimate right = join.right().size();
        return (join.type() == JoinType.SEMI || join.type() == JoinType.ANTI)
                && join.condition().rest() != null
                && (!right.isKnown()
                        || right.rows()
                                > FEW_CANDIDATES
                                        * right.estimate()
                                                .distinct(
                                                        Arrays.stream(join.condition().rightKeys())
                                                                .distinct()
                                                                .boxed()
                                                                .toList()));
    }

    /**
     * Flink plans a merge join only when a hint or an option asks for one, so we broadcast nothing
     * for it.
     */
    private static boolean mayBroadcast(
            JoinNode join, JoinStrategy candidate, PlanOptions options) {
        SizeEstimate side = join.inputs().get(candidate.build()).size();
        boolean flinkBroadcastsIt = candidate.equals(join.strategy());
        return join.flinkChoice().hashes()
                && !candidate.kind(join.type()).tracksBuildRows()
                && (flinkBroadcastsIt || side.isKnown())
                && side.bytes() <= options.broadcastBytes();
    }

    private static double cost(JoinNode join, PlanOptions options) {
        double buildBytes = join.build().size().bytes();
        if (join.strategy().broadcast()) {
            return buildBytes
                    * (HASH_COST + (options.sharesBroadcasts() ? 1 : COPIED_BROADCAST_COST));
        }
        boolean probeMoves = join.exchanges(join.streamedInput());
        return buildBytes * (HASH_COST + 1) + (probeMoves ? join.probe().size().bytes() : 0);
    }
}
