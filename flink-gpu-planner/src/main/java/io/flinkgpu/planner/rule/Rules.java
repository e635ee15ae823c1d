package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.rule.aggregate.AggregateRule;
import io.flinkgpu.planner.rule.base.Rule;
import io.flinkgpu.planner.rule.join.JoinRule;
import io.flinkgpu.planner.rule.over.OverRule;
import io.flinkgpu.planner.rule.over.RankRule;
import io.flinkgpu.planner.rule.timewindow.GroupWindowRule;
import io.flinkgpu.planner.rule.timewindow.WindowFunctionRule;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;

/** Lists the rules, and finds the one that translates a given node of Flink's plan. */
@Internal
public final class Rules {
    private static final List<Rule<?>> ALL =
            List.of(
                    new ScanRule(),
                    new SinkRule(),
                    new HandOffRule(),
                    new ValuesRule(),
                    new CalcRule(),
                    new AggregateRule(),
                    new JoinRule(),
                    new SortRule(),
                    new TopNRule(),
                    new LimitRule(),
                    new UnionRule(),
                    new ExpandRule(),
                    new RankRule(),
                    new OverRule(),
                    new WindowFunctionRule(),
                    new GroupWindowRule(),
                    new CorrelateRule());

    private Rules() {}

    public static List<Rule<?>> all() {
        return ALL;
    }

    /** The operators' names. */
    public static List<String> names() {
        return ALL.stream().map(Rule::name).toList();
    }

    @SuppressWarnings("unchecked") // The node is an instance of the rule's class.
    public static Optional<Rule<RelNode>> of(RelNode node) {
        return ALL.stream()
                .filter(rule -> rule.nodeClass().isInstance(node))
                .map(rule -> (Rule<RelNode>) rule)
                .filter(rule -> rule.concerns(node))
                .findFirst();
    }
}
