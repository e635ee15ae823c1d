package io.flinkgpu.planner.count;

import io.flinkgpu.adapter.RowCounter;
import io.flinkgpu.hook.WrittenRows;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecEdge;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecExchange;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.batch.BatchExecSink;

/** Counts the rows on their way to one of Flink's sinks, for {@link WrittenRows}. */
@Internal
public final class CountingExecNode extends ExecNodeBase<RowData>
        implements BatchExecNode<RowData> {
    private final String table;

    private CountingExecNode(ExecNode<?> input, String table) {
        super(
                ExecNodeContext.newNodeId(),
                ExecNodeContext.newContext(CountingExecNode.class),
                new Configuration(),
                List.of(InputProperty.DEFAULT),
                input.getOutputType(),
                "CountRows");
        this.table = table;
        setInputEdges(List.of(ExecEdge.builder().source(input).target(this).build()));
    }

    /** Puts one before each sink of a table. A query's result has a sink too, but no name. */
    public static void insertInto(ExecNodeGraph graph) {
        for (ExecNode<?> root : graph.getRootNodes()) {
            if (root instanceof BatchExecSink sink) {
                ContextResolvedTable target = sink.getTableSinkSpec().getContextResolvedTable();
                if (!target.isAnonymous()) {
                    insertBefore(sink, target.getIdentifier().asSummaryString());
                }
            }
        }
    }

    private static void insertBefore(ExecNode<?> consumer, String table) {
        ExecNode<?> input = consumer.getInputEdges().get(0).getSource();
        if (input instanceof BatchExecExchange) {
            // The exchange has to distribute the rows over the sink's own tasks.
            insertBefore(input, table);
        } else {
            consumer.replaceInputEdge(
                    0,
                    ExecEdge.builder()
                            .source(new CountingExecNode(input, table))
                            .target(consumer)
                            .build());
        }
    }

    @Override
    @SuppressWarnings("unchecked") // Exec nodes do not carry the type of their records.
    protected Transformation<RowData> translateToPlanInternal(
            PlannerBase planner, ExecNodeConfig config) {
        Transformation<RowData> input =
                (Transformation<RowData>) getInputEdges().get(0).translateToPlan(planner);
        return new OneInputTransformation<>(
                input,
                getDescription(),
                new StreamMap<>(new RowCounter(WrittenRows.accumulator(table))),
                input.getOutputType(),
                input.getParallelism(),
                false);
    }
}
