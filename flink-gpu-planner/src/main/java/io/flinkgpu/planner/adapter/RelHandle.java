package io.flinkgpu.planner.adapter;

import io.flinkgpu.planner.physical.FlinkNodes;
import io.flinkgpu.planner.physical.FlinkTraits;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import java.util.OptionalInt;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalExchange;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSort;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.runtimefilter.BatchPhysicalRuntimeFilter;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;

/**
 * Wraps one of Flink's physical nodes as a {@link FlinkNode}, so that the plugin's own plan can
 * hold it without seeing Calcite. {@link MixedPlan} gives the node its final inputs.
 */
record RelHandle(RelNode rel) implements FlinkNode {
    static RelNode unwrap(FlinkNode node) {
        return ((RelHandle) node).rel;
    }

    @Override
    public String name() {
        return rel.getRelTypeName().replaceFirst("^BatchPhysical", "");
    }

    @Override
    public Kind kind() {
        if (rel instanceof TableScan || rel instanceof Values) {
            return Kind.SOURCE;
        }
        if (FlinkNodes.isSink(rel)) {
            return FlinkNodes.isHandOff(rel) ? Kind.HAND_OFF : Kind.SINK;
        }
        if (rel instanceof BatchPhysicalExchange) {
            return Kind.EXCHANGE;
        }
        if (rel instanceof BatchPhysicalRuntimeFilter) {
            return Kind.RUNTIME_FILTER;
        }
        return rel instanceof BatchPhysicalSort ? Kind.SORT : Kind.OTHER;
    }

    @Override
    public OptionalInt windowTimeColumn() {
        return rel instanceof BatchPhysicalWindowAggregateBase windows
                ? OptionalInt.of(
                        windows.isMerge()
                                ? windows.grouping().length
                                : windows.window().timeAttribute().getFieldIndex())
                : OptionalInt.empty();
    }

    @Override
    public FlinkNode newExchange() {
        return new RelHandle(
                new BatchPhysicalExchange(
                        rel.getCluster(), distributed(), rel, FlinkTraits.distribution(rel)));
    }

    @Override
    public FlinkNode newSort() {
        return sort(FlinkTraits.collation(rel));
    }

    @Override
    public FlinkNode newSort(int column) {
        return sort(RelCollations.of(column));
    }

    private FlinkNode sort(RelCollation order) {
        return new RelHandle(
                new BatchPhysicalSort(rel.getCluster(), distributed().replace(order), rel, order));
    }

    private RelTraitSet distributed() {
        return rel.getCluster()
                .traitSetOf(FlinkConventions.BATCH_PHYSICAL())
                .replace(FlinkTraits.distribution(rel));
    }

    @Override
    public FlinkNode withoutBroadcast() {
        return new RelHandle(
                rel.copy(rel.getTraitSet().replace(FlinkRelDistribution.ANY()), rel.getInputs()));
    }
}
