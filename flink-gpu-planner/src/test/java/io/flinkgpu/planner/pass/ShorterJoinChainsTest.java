package io.flinkgpu.planner.pass;

import static io.flinkgpu.planner.plan.TestPlans.OPTIONS;
import static io.flinkgpu.planner.plan.TestPlans.all;
import static io.flinkgpu.planner.plan.TestPlans.join;
import static io.flinkgpu.planner.plan.TestPlans.node;
import static io.flinkgpu.planner.plan.TestPlans.plan;
import static io.flinkgpu.planner.plan.TestPlans.project;
import static io.flinkgpu.planner.plan.TestPlans.shape;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import org.junit.jupiter.api.Test;

/** With these options, an input is modest up to 250 bytes. */
class ShorterJoinChainsTest {
    private static final String CHAIN =
            "Join(Shops, broadcast(Calc(Join(Cities, broadcast(Countries)))))";

    private final PlanNode cities = node("Cities", 10, "country city").scan();
    private final PlanNode countries = node("Countries", 5, "id name").scan();

    /** The city, and the name of its country. */
    private final PlanNode places = project(broadcast(JoinType.INNER, cities, countries), 1, 3);

    private static JoinNode broadcast(JoinType type, PlanNode probe, PlanNode build) {
        return join(type, probe, build).withStrategy(new JoinStrategy(1, true));
    }

    private static PlanNode shops(double rows, double cities) {
        return node("Shops", rows, "place shop").distinct(0, cities).scan();
    }

    private static Plan rewrite(PlanNode... roots) {
        return new ExchangeInsertion()
                .apply(new ShorterJoinChains().apply(plan(roots), OPTIONS), OPTIONS);
    }

    @Test
    void hashesAnEarlyInputWithUniqueKeysInPlaceOfALateOne() {
        assertThat(shape(rewrite(broadcast(JoinType.INNER, shops(30, 30), places))))
                .isEqualTo("Join(broadcast(Shops), Calc(Join(Cities, broadcast(Countries))))");
    }

    @Test
    void joinsAnInputWithRepeatedKeysToOneTableAfterTheOther() {
        Plan plan = rewrite(broadcast(JoinType.INNER, shops(30, 10), places));
        JoinNode last = all(plan, JoinNode.class).get(0);
        JoinNode first = all(plan, JoinNode.class).get(1);

        assertThat(shape(plan))
                .isEqualTo("Join(Join(Shops, broadcast(Cities)), broadcast(Countries))");
        assertThat(first.condition().rightKeys()).containsExactly(1);
        assertThat(first.names()).containsExactly("place", "shop", "country", "city");
        assertThat(last.condition().leftKeys()).containsExactly(2);
        assertThat(last.output()).containsExactly(0, 1, 3, 5);
    }

    @Test
    void leavesALargeInputAndAnOuterJoin() {
        assertThat(shape(rewrite(broadcast(JoinType.INNER, shops(40, 40), places))))
                .isEqualTo(CHAIN);
        assertThat(shape(rewrite(broadcast(JoinType.LEFT, shops(30, 30), places))))
                .isEqualTo(CHAIN);
    }

    @Test
    void hashesNoKeysThatMayRepeat() {
        PlanNode unsure = node("Cities", 10, "country city").unknown(1).scan();
        PlanNode shops = node("Shops", 30, "place shop").unknown(0).scan();

        assertThat(
                        shape(
                                rewrite(
                                        broadcast(
                                                JoinType.INNER,
                                                shops,
                                                project(
                                                        broadcast(
                                                                JoinType.INNER, unsure, countries),
                                                        1,
                                                        3)))))
                .isEqualTo(CHAIN);
    }

    @Test
    void takesNoJoinApartThatAnotherNodeReads() {
        assertThat(
                        shape(
                                rewrite(
                                        broadcast(JoinType.INNER, shops(30, 10), places),
                                        project(places, 0))))
                .startsWith(CHAIN);
    }
}
