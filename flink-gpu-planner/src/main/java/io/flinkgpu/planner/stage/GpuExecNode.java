package io.flinkgpu.planner.stage;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.adapter.BatchesToRows;
import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.block.BlockTypeInfo;
import io.flinkgpu.shuffle.exchange.BlockPartitioner;
import io.flinkgpu.shuffle.exchange.ExchangeWriter;
import java.util.Collections;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.StreamExchangeMode;
import org.apache.flink.streaming.runtime.partitioner.BroadcastPartitioner;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecNode;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A GPU node in Flink's graph of exec nodes. Only the nodes that end a stage are translated; each
 * takes the rest of its stage with it.
 */
@Internal
public final class GpuExecNode extends ExecNodeBase<Object> implements BatchExecNode<Object> {
    private final StagePart part;
    private final boolean single;
    private final String name;
    private @Nullable Transformation<Block> wholeBatches;

    public GpuExecNode(
            StagePart part,
            boolean single,
            int inputCount,
            RowType outputType,
            String name,
            String description) {
        super(
                ExecNodeContext.newNodeId(),
                ExecNodeContext.newContext(GpuExecNode.class),
                new Configuration(),
                Collections.nCopies(inputCount, inputProperty(part)),
                outputType,
                description);
        this.part = part;
        this.single = single;
        this.name = name;
    }

    /**
     * Shows Flink's processors no needs and no priorities, so that they put nothing between GPU
     * nodes. That cannot deadlock: every input of a stage with joins blocks, or is its own scan.
     */
    private static InputProperty inputProperty(StagePart part) {
        return InputProperty.builder()
                .damBehavior(
                        part instanceof StagePart.Exchange
                                ? InputProperty.DamBehavior.BLOCKING
                                : InputProperty.DamBehavior.PIPELINED)
                .build();
    }

    StagePart stagePart() {
        return part;
    }

    boolean isSingle() {
        return single;
    }

    String name() {
        return name;
    }

    List<LogicalType> types() {
        return getOutputType().getChildren();
    }

    GpuExecNode input(int index) {
        return (GpuExecNode) getInputEdges().get(index).getSource();
    }

    @Override
    @SuppressWarnings("unchecked") // Rows or blocks, by the kind of part.
    protected Transformation<Object> translateToPlanInternal(
            PlannerBase planner, ExecNodeConfig config) {
        Transformation<?> translated;
        if (part instanceof StagePart.Exchange exchange) {
            translated = exchange(exchange.target(), planner);
        } else if (part instanceof StagePart.Sink sink) {
            translated = write(sink.plan(), planner);
        } else {
            checkState(part instanceof StagePart.ToRows, "%s does not end a stage", name);
            translated =
                    new StageBuilder(input(0), planner)
                            .endWith(
                                    this,
                                    new BatchesToRows.Factory(types()),
                                    InternalTypeInfo.of((RowType) getOutputType()));
        }
        return (Transformation<Object>) translated;
    }

    private <R> Transformation<?> write(BatchSink<R> sink, PlannerBase planner) {
        return sink.commit(
                new DataStream<>(
                        planner.getExecEnv(),
                        new StageBuilder(input(0), planner)
                                .endWith(this, sink.terminal(), sink.recordType())));
    }

    private Transformation<Block> exchange(Distribution target, PlannerBase planner) {
        Transformation<Block> blocks =
                target.kind() == Distribution.Kind.HASH
                        ? input(0).write(this, target.columns(), partitionCount(planner), planner)
                        : input(0).wholeBatches(this, planner);
        StreamPartitioner<Block> partitioner =
                switch (target.kind()) {
                    case ANY -> new RebalancePartitioner<>();
                    case SINGLE -> new GlobalPartitioner<>();
                    case BROADCAST -> new BroadcastPartitioner<>();
                    case HASH -> new BlockPartitioner();
                };
        return new PartitionTransformation<>(blocks, partitioner, StreamExchangeMode.BATCH);
    }

    /** One run of this node's stage serves every exchange that does not partition by key. */
    private Transformation<Block> wholeBatches(GpuExecNode exchange, PlannerBase planner) {
        if (wholeBatches == null) {
            wholeBatches = write(exchange, new int[0], 1, planner);
        }
        return wholeBatches;
    }

    private Transformation<Block> write(
            GpuExecNode exchange, int[] keys, int partitions, PlannerBase planner) {
        return new StageBuilder(this, planner)
                .endWith(
                        exchange,
                        new ExchangeWriter.Factory(keys, partitions),
                        BlockTypeInfo.INSTANCE);
    }

    /** As many partitions as the scheduler may give tasks to a stage. */
    private static int partitionCount(PlannerBase planner) {
        ConfigOption<Integer> limit =
                BatchExecutionOptions.ADAPTIVE_AUTO_PARALLELISM_MAX_PARALLELISM;
        int parallelism = planner.getExecEnv().getParallelism();
        return planner.getTableConfig()
                .getOptional(limit)
                .orElse(parallelism > 0 ? parallelism : limit.defaultValue());
    }
}
