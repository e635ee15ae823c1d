package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.runtime.join.JoinKind;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashJoin;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalJoinBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalNestedLoopJoin;
import org.apache.flink.table.planner.plan.utils.OperatorType;
import org.apache.flink.table.planner.utils.TableConfigUtils;

/**
 * Which side of a join is held, and whether every task holds all of it.
 *
 * @param build 0 for the left side, 1 for the right
 */
@Internal
public record JoinStrategy(int build, boolean broadcast) {
    /** What hashing a byte costs, where sending a byte through an exchange costs 1. */
    private static final double HASH_COST = 2;

    private static final double COPIED_BROADCAST_COST = 4;
    private static final double FEW_CANDIDATES = 64;

    public int probe() {
        return 1 - build;
    }

    JoinKind kind(JoinRelType type) {
        boolean leftProbes = build == 1;
        return switch (type) {
            case INNER -> JoinKind.INNER;
            case FULL -> JoinKind.FULL_OUTER;
            case LEFT -> leftProbes ? JoinKind.PROBE_OUTER : JoinKind.BUILD_OUTER;
            case RIGHT -> leftProbes ? JoinKind.BUILD_OUTER : JoinKind.PROBE_OUTER;
            case SEMI -> leftProbes ? JoinKind.PROBE_SEMI : JoinKind.BUILD_SEMI;
            case ANTI -> leftProbes ? JoinKind.PROBE_ANTI : JoinKind.BUILD_ANTI;
        };
    }

    /** What Flink has chosen, if the node is a hash or nested-loop join. */
    public static Optional<JoinStrategy> ofFlink(RelNode node) {
        if (node instanceof BatchPhysicalNestedLoopJoin loop) {
            int build = loop.leftIsBuild() ? 0 : 1;
            return Optional.of(
                    new JoinStrategy(
                            build,
                            !new JoinStrategy(build, true)
                                    .kind(loop.getJoinType())
                                    .tracksBuildRows()));
        }
        return node instanceof BatchPhysicalHashJoin hash
                ? Optional.of(new JoinStrategy(hash.leftIsBuild() ? 0 : 1, hash.isBroadcast()))
                : Optional.empty();
    }

    static JoinStrategy choose(
            BatchPhysicalJoinBase join,
            JoinCondition condition,
            List<GpuNode> inputs,
            Planning planning) {
        if (condition.nullAware()) {
            // One NULL on the right empties the result, so every task has to see all of it.
            return new JoinStrategy(1, true);
        }
        if (join instanceof BatchPhysicalNestedLoopJoin
                || join instanceof BatchPhysicalHashJoin hash
                        && (hash.withJobStrategyHint()
                                || TableConfigUtils.isOperatorDisabled(
                                        planning.settings().config(),
                                        OperatorType.ShuffleHashJoin))) {
            return ofFlink(join).orElseThrow();
        }
        return Stream.of(
                        new JoinStrategy(1, true),
                        new JoinStrategy(0, true),
                        new JoinStrategy(1, false),
                        new JoinStrategy(0, false))
                .filter(candidate -> !candidate.broadcast || candidate.mayBroadcast(join, planning))
                .filter(
                        candidate ->
                                candidate.build == 1
                                        || !needsAllCandidatesAtOnce(join, condition, planning))
                .min(
                        Comparator.comparingDouble(
                                candidate -> candidate.cost(join, condition, inputs, planning)))
                .orElseThrow();
    }

    /**
     * A semi or anti join that holds its left side sees a row's candidates a batch at a time, and
     * may test all of each batch before the one with the first match. That is cheap only if the
     * candidates are few.
     */
    private static boolean needsAllCandidatesAtOnce(
            Join join, JoinCondition condition, Planning planning) {
        RelNode right = join.getRight();
        return !join.getJoinType().projectsRight()
                && condition.rest() != null
                && (!planning.estimates().isKnown(right)
                        || planning.rows(right)
                                > FEW_CANDIDATES
                                        * planning.estimates()
                                                .distinct(
                                                        right,
                                                        ImmutableBitSet.of(condition.rightKeys())));
    }

    /** Flink plans a merge join when a hint or an option asks for one, and so for no broadcast. */
    private boolean mayBroadcast(BatchPhysicalJoinBase join, Planning planning) {
        RelNode side = join.getInput(build);
        if (!(join instanceof BatchPhysicalHashJoin hash)
                || kind(join.getJoinType()).tracksBuildRows()) {
            return false;
        }
        boolean flinkBroadcastsIt = hash.isBroadcast() && hash.leftIsBuild() == (build == 0);
        return (flinkBroadcastsIt || planning.estimates().isKnown(side))
                && planning.bytes(side) <= planning.settings().broadcastBytes();
    }

    private double cost(
            Join join, JoinCondition condition, List<GpuNode> inputs, Planning planning) {
        double buildBytes = planning.bytes(join.getInput(build));
        if (broadcast) {
            return buildBytes
                    * (HASH_COST
                            + (planning.settings().sharesBroadcasts() ? 1 : COPIED_BROADCAST_COST));
        }
        boolean probeStays =
                inputs.get(probe()).layout().distribution().groups(condition.keys(probe()));
        return buildBytes * (HASH_COST + 1)
                + (probeStays ? 0 : planning.bytes(join.getInput(probe())));
    }
}
