package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.scan;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import org.junit.jupiter.api.Test;

class JoinStrategiesTest {
    private static JoinStrategy choose(JoinType type, double leftRows, double rightRows) {
        return ((JoinNode)
                        new JoinStrategies()
                                .apply(
                                        plan(join(type, scan(leftRows, "a"), scan(rightRows, "b"))),
                                        OPTIONS)
                                .roots()
                                .get(0))
                .strategy();
    }

    @Test
    void buildsTheSmallerSideAndBroadcastsItUpToTheLimit() {
        assertThat(choose(JoinType.INNER, 250, 1e6)).isEqualTo(new JoinStrategy(0, true));
        assertThat(choose(JoinType.INNER, 1e6, 251)).isEqualTo(new JoinStrategy(1, false));
    }

    @Test
    void neverBroadcastsASideWhoseUnmatchedRowsComeOut() {
        assertThat(choose(JoinType.LEFT, 10, 1e6)).isEqualTo(new JoinStrategy(0, false));
    }
}
