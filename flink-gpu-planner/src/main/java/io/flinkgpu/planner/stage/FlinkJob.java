package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.plan.FromRowsNode;
import io.flinkgpu.planner.plan.ValuesNode;
import io.flinkgpu.shuffle.block.Block;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.data.RowData;

/**
 * Gives the classes that build stages what they need from Flink's planner: the job's environment
 * and options, and the inputs of a stage.
 */
@Internal
public interface FlinkJob {
    StreamExecutionEnvironment environment();

    TableConfig config();

    /** Whether joins tell scans of their keys. */
    boolean usesRuntimeFilters();

    /** The blocks that come out of an exchange. It is built once, however many stages read it. */
    Transformation<Block> blocks(JobNode exchange);

    /** The rows that a {@link FromRowsNode} converts, or the literals of a {@link ValuesNode}. */
    Transformation<RowData> rows(JobNode start);
}
