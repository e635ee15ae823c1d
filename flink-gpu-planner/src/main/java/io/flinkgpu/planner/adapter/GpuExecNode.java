package io.flinkgpu.planner.adapter;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.planner.plan.ExchangeNode;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.SinkNode;
import io.flinkgpu.planner.plan.ToRowsNode;
import io.flinkgpu.planner.plan.ValuesNode;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.stage.FlinkJob;
import io.flinkgpu.planner.stage.JobNode;
import io.flinkgpu.planner.stage.NodeSteps;
import io.flinkgpu.planner.stage.StageEnds;
import io.flinkgpu.shuffle.block.Block;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.jspecify.annotations.Nullable;

/**
 * A GPU node in Flink's graph of exec nodes. Only the nodes that end a stage are translated; each
 * takes the rest of its stage with it.
 */
final class GpuExecNode extends ExecNodeBase<Object> implements BatchExecNode<Object>, JobNode {
    private final PlanNode node;
    private final NodeSteps steps;
    private final NodeLabel label;
    private @Nullable Transformation<Block> wholeBatches;

    GpuExecNode(PlanNode node, NodeSteps steps, NodeLabel label) {
        super(
                ExecNodeContext.newNodeId(),
                ExecNodeContext.newContext(GpuExecNode.class),
                new Configuration(),
                Collections.nCopies(node.inputs().size(), inputProperty(node)),
                node.header().rowType(),
                label.text());
        this.node = node;
        this.steps = steps;
        this.label = label;
    }

    /**
     * Shows Flink's processors no needs and no priorities, so that they put nothing between GPU
     * nodes. That cannot deadlock: every input of a stage with joins blocks, or is its own scan.
     */
    private static InputProperty inputProperty(PlanNode node) {
        return InputProperty.builder()
                .damBehavior(
                        node instanceof ExchangeNode
                                ? InputProperty.DamBehavior.BLOCKING
                                : InputProperty.DamBehavior.PIPELINED)
                .build();
    }

    @Override
    public PlanNode planNode() {
        return node;
    }

    @Override
    public NodeSteps steps() {
        return steps;
    }

    @Override
    public NodeLabel label() {
        return label;
    }

    @Override
    public GpuExecNode input(int index) {
        return (GpuExecNode) getInputEdges().get(index).getSource();
    }

    @Override
    @SuppressWarnings("unchecked") // Rows or blocks, by the kind of node.
    protected Transformation<Object> translateToPlanInternal(
            PlannerBase planner, ExecNodeConfig config) {
        FlinkJob job = new Job(planner);
        Transformation<?> translated;
        if (node instanceof ExchangeNode exchange) {
            translated =
                    StageEnds.exchange(
                            exchange.target().kind() == Distribution.Kind.HASH
                                    ? StageEnds.partitionedBlocks(this, exchange.target(), job)
                                    : input(0).wholeBatches(this, job),
                            exchange.target());
        } else if (node instanceof SinkNode sink) {
            translated = StageEnds.sink(this, sink.sink(), job);
        } else {
            checkState(node instanceof ToRowsNode, "%s does not end a stage", label.name());
            translated = StageEnds.rows(this, job);
        }
        return (Transformation<Object>) translated;
    }

    /** One run of this node's stage serves every exchange that does not partition by key. */
    private Transformation<Block> wholeBatches(GpuExecNode exchange, FlinkJob job) {
        if (wholeBatches == null) {
            wholeBatches = StageEnds.wholeBlocks(exchange, job);
        }
        return wholeBatches;
    }

    private record Job(PlannerBase planner) implements FlinkJob {
        @Override
        public StreamExecutionEnvironment environment() {
            return planner.getExecEnv();
        }

        @Override
        public TableConfig config() {
            return planner.getTableConfig();
        }

        @Override
        public boolean usesRuntimeFilters() {
            return PlanSettings.wantsRuntimeFilters(config());
        }

        @Override
        public Transformation<Block> blocks(JobNode exchange) {
            return translate((GpuExecNode) exchange);
        }

        @Override
        public Transformation<RowData> rows(JobNode start) {
            if (start.planNode() instanceof ValuesNode literals) {
                ExecNode<?> values =
                        ((FlinkPhysicalRel) RelHandle.unwrap(literals.origin().node()))
                                .translateToExecNode();
                values.setInputEdges(List.of());
                return translate(values);
            }
            return translate(((GpuExecNode) start).getInputEdges().get(0).getSource());
        }

        @SuppressWarnings("unchecked") // Exec nodes do not carry the type of their records.
        private <T> Transformation<T> translate(ExecNode<?> node) {
            return (Transformation<T>) node.translateToPlan(planner);
        }
    }
}
