package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.shuffle.block.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.metrics.ResultPartitionBytesCounter;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.streaming.api.graph.NonChainedOutput;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.runtime.partitioner.GlobalPartitioner;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.table.runtime.partitioner.BinaryHashPartitioner;

/**
 * One of a task's result partitions that may carry blocks, together with the partitioner that
 * routes records in it.
 */
record OutputEdge(ResultPartition partition, StreamPartitioner<?> partitioner) {
    /**
     * The task's edges that may carry blocks, or none if any of them cannot carry handles.
     *
     * <p>Only a blocking partition outlives its readers, as the blocks behind handles must. Job
     * recovery restores partitions that a block store knows nothing of.
     *
     * <p>Once its operators exist, Flink drops the configuration that says which of them owns an
     * edge. Where several operators of a task have edges, the result may therefore include those of
     * another. That can only overstate their sizes, keep blocks longer, or send them inline.
     */
    static List<OutputEdge> forHandles(Environment task) {
        List<ResultPartitionWriter> writers = List.of(task.getAllWriters());
        if (writers.isEmpty()
                || recoversJobs(task.getJobConfiguration())
                || recoversJobs(task.getTaskManagerInfo().getConfiguration())) {
            return List.of();
        }
        List<NonChainedOutput> outputs =
                new StreamConfig(task.getTaskConfiguration())
                        .getVertexNonChainedOutputs(task.getUserCodeClassLoader().asClassLoader());
        Set<Integer> rowOperators =
                outputs.stream()
                        .filter(
                                output ->
                                        output.getOutputTag() == null
                                                && hashesRows(output.getPartitioner()))
                        .map(NonChainedOutput::getSourceNodeId)
                        .collect(Collectors.toSet());
        List<OutputEdge> edges = new ArrayList<>();
        for (int i = 0; i < outputs.size(); i++) {
            NonChainedOutput output = outputs.get(i);
            if (output.getOutputTag() != null || rowOperators.contains(output.getSourceNodeId())) {
                continue;
            }
            if (!(writers.get(i) instanceof ResultPartition partition)
                    || !partition
                            .getPartitionType()
                            .isBlockingOrBlockingPersistentResultPartition()) {
                return List.of();
            }
            edges.add(new OutputEdge(partition, output.getPartitioner()));
        }
        return edges;
    }

    /** Tells the adaptive scheduler about the bytes behind a handle. */
    void count(Block.Stored block) {
        ResultPartitionBytesCounter counter = partition.getResultPartitionBytes();
        int channels = partition.getNumberOfSubpartitions();
        if (partitioner.isBroadcast()) {
            counter.incAll(block.byteSize());
        } else if (partitioner instanceof BlockPartitioner) {
            counter.inc(BlockPartitioner.channel(block.partition(), channels), block.byteSize());
        } else if (partitioner instanceof GlobalPartitioner) {
            counter.inc(0, block.byteSize());
        } else {
            // A round-robin partitioner does not say which channel it picks.
            counter.incAll(block.byteSize() / channels);
            counter.inc(block.key().index() % channels, block.byteSize() % channels);
        }
    }

    private static boolean hashesRows(StreamPartitioner<?> partitioner) {
        return partitioner instanceof BinaryHashPartitioner
                || partitioner instanceof KeyGroupStreamPartitioner;
    }

    private static boolean recoversJobs(ReadableConfig config) {
        return config.get(BatchExecutionOptions.JOB_RECOVERY_ENABLED);
    }
}
