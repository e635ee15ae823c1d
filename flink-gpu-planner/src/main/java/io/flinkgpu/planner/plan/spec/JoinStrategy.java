package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.runtime.join.JoinKind;
import org.apache.flink.annotation.Internal;

/**
 * Which side of a join is held in memory, and whether every task holds all of it.
 *
 * @param build 0 for the left side, 1 for the right
 */
@Internal
public record JoinStrategy(int build, boolean broadcast) {
    /** The side that streams past the other. */
    public int probe() {
        return 1 - build;
    }

    /** The join in terms of its probe side and its build side. */
    public JoinKind kind(JoinType type) {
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
}
