package io.flinkgpu.planner.stage;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.adapter.BatchesToRows;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.block.BlockTypeInfo;
import io.flinkgpu.shuffle.exchange.BlockPartitioner;
import io.flinkgpu.shuffle.exchange.ExchangeWriter;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.StreamExchangeMode;
import org.apache.flink.streaming.runtime.partitioner.BroadcastPartitioner;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * Builds the stage that a node ends: with an exchange, with a sink, or with rows for Flink's
 * operators.
 */
@Internal
public final class StageEnds {
    private StageEnds() {}

    public static Transformation<RowData> rows(JobNode end, FlinkJob job) {
        PlanNode node = end.planNode();
        return new StageBuilder(end, job)
                .build(
                        new BatchesToRows.Factory(node.types()),
                        InternalTypeInfo.of(node.header().rowType()));
    }

    public static <R> Transformation<?> sink(JobNode end, BatchSink<R> sink, FlinkJob job) {
        return sink.commit(
                new DataStream<>(
                        job.environment(),
                        new StageBuilder(end, job).build(sink.terminal(), sink.recordType())));
    }

    /** The stage before an exchange, which writes each batch as one block. */
    public static Transformation<Block> wholeBlocks(JobNode exchange, FlinkJob job) {
        return blocks(exchange, new int[0], 1, job);
    }

    /**
     * The stage before an exchange, which writes as many partitions as the scheduler may give tasks
     * to the next.
     */
    public static Transformation<Block> partitionedBlocks(
            JobNode exchange, Distribution target, FlinkJob job) {
        ConfigOption<Integer> limit =
                BatchExecutionOptions.ADAPTIVE_AUTO_PARALLELISM_MAX_PARALLELISM;
        int parallelism = job.environment().getParallelism();
        return blocks(
                exchange,
                target.columns(),
                job.config()
                        .getOptional(limit)
                        .orElse(parallelism > 0 ? parallelism : limit.defaultValue()),
                job);
    }

    private static Transformation<Block> blocks(
            JobNode exchange, int[] keys, int partitions, FlinkJob job) {
        return new StageBuilder(exchange, job)
                .build(new ExchangeWriter.Factory(keys, partitions), BlockTypeInfo.INSTANCE);
    }

    /** Sends the blocks of a stage to the tasks of the next. */
    public static Transformation<Block> exchange(
            Transformation<Block> blocks, Distribution target) {
        StreamPartitioner<Block> partitioner =
                switch (target.kind()) {
                    case ANY -> new RebalancePartitioner<>();
                    case SINGLE -> new GlobalPartitioner<>();
                    case BROADCAST -> new BroadcastPartitioner<>();
                    case HASH -> new BlockPartitioner();
                };
        return new PartitionTransformation<>(blocks, partitioner, StreamExchangeMode.BATCH);
    }
}
