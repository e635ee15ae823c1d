package io.flinkgpu.planner.adapter;

import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ToRowsNode;
import io.flinkgpu.planner.stage.NodeSteps;
import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalRel;

/**
 * A GPU node in the form of one of Flink's physical nodes, so that Flink can explain it and make
 * its exec node.
 */
final class GpuRel extends AbstractRelNode implements BatchPhysicalRel {
    private final PlanNode node;
    private final NodeSteps steps;
    private final NodeLabel label;
    private final List<RelNode> inputs;

    GpuRel(
            RelOptCluster cluster,
            PlanNode node,
            NodeSteps steps,
            NodeLabel label,
            List<RelNode> inputs) {
        super(cluster, cluster.traitSetOf(FlinkConventions.BATCH_PHYSICAL()));
        this.node = node;
        this.steps = steps;
        this.label = label;
        this.inputs = List.copyOf(inputs);
    }

    NodeSteps steps() {
        return steps;
    }

    /**
     * Flink's operators need the very type that they were planned for, which a logical type may not
     * give back.
     */
    @Override
    protected RelDataType deriveRowType() {
        if (node instanceof ToRowsNode) {
            return RelHandle.unwrap(node.origin().node()).getRowType();
        }
        FlinkTypeFactory types = (FlinkTypeFactory) getCluster().getTypeFactory();
        return types.createStructType(
                node.types().stream().map(types::createFieldTypeFromLogicalType).toList(),
                node.names());
    }

    @Override
    public List<RelNode> getInputs() {
        return inputs;
    }

    @Override
    public GpuRel copy(RelTraitSet traits, List<RelNode> newInputs) {
        return new GpuRel(getCluster(), node, steps, label, newInputs);
    }

    @Override
    public String getRelTypeName() {
        return label.name();
    }

    @Override
    public String getRelDetailedDescription() {
        return label.text();
    }

    @Override
    public double estimateRowCount(RelMetadataQuery metadata) {
        return node.size().rows();
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        for (int i = 0; i < inputs.size(); i++) {
            writer.input("input#" + i, inputs.get(i));
        }
        label.terms().forEach(writer::item);
        return writer;
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        return new GpuExecNode(node, steps, label);
    }
}
