package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.runtime.stage.JoinStageOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.scheduler.adaptivebatch.OperatorsFinished;
import org.apache.flink.runtime.scheduler.adaptivebatch.StreamGraphOptimizationStrategy;
import org.apache.flink.streaming.api.graph.StreamGraphContext;
import org.apache.flink.streaming.api.graph.util.ImmutableStreamEdge;
import org.apache.flink.streaming.api.graph.util.ImmutableStreamGraph;
import org.apache.flink.streaming.api.graph.util.ImmutableStreamNode;
import org.apache.flink.streaming.api.graph.util.StreamEdgeUpdateRequestInfo;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;

/**
 * Tells the adaptive batch scheduler which probe sides it may split. It then divides a skewed
 * partition among several tasks, by producer, and gives each that partition of the build sides.
 */
@Internal
public final class SkewedJoins implements StreamGraphOptimizationStrategy {
    /** Adds this strategy to those of a job, if the job has a stage with joins. */
    public static void register(List<Transformation<?>> roots, Configuration job) {
        if (roots.stream()
                .flatMap(root -> root.getTransitivePredecessors().stream())
                .anyMatch(
                        operator ->
                                operator instanceof MultipleInputTransformation<?> stage
                                        && stage.getOperatorFactory()
                                                instanceof JoinStageOperator.Factory)) {
            List<String> strategies =
                    new ArrayList<>(job.get(STREAM_GRAPH_OPTIMIZATION_STRATEGY, List.of()));
            strategies.add(SkewedJoins.class.getName());
            job.set(STREAM_GRAPH_OPTIMIZATION_STRATEGY, strategies);
        }
    }

    @Override
    public boolean onOperatorsFinished(OperatorsFinished finished, StreamGraphContext context) {
        ImmutableStreamGraph graph = context.getStreamGraph();
        for (int producer : finished.getFinishedStreamNodeIds()) {
            for (ImmutableStreamEdge edge : graph.getStreamNode(producer).getOutEdges()) {
                if (isHashed(edge, context)
                        && maySplit(edge, graph.getStreamNode(edge.getTargetId()))) {
                    context.modifyStreamEdge(
                            List.of(
                                    new StreamEdgeUpdateRequestInfo(
                                                    edge.getEdgeId(), producer, edge.getTargetId())
                                            .withIntraInputKeyCorrelated(false)));
                }
            }
        }
        return true;
    }

    private static boolean isHashed(ImmutableStreamEdge edge, StreamGraphContext context) {
        return context.getOutputPartitioner(
                        edge.getEdgeId(), edge.getSourceId(), edge.getTargetId())
                instanceof BlockPartitioner;
    }

    /**
     * The scheduler treats the edges of one input alike, and so it does two that read one result,
     * as those of a self join may.
     */
    private static boolean maySplit(ImmutableStreamEdge probe, ImmutableStreamNode consumer) {
        return consumer.getOperatorFactory() instanceof JoinStageOperator.Factory<?> stage
                && stage.maySplitKeysOf(probe.getTypeNumber())
                && consumer.getInEdges().stream()
                                .filter(
                                        edge ->
                                                edge.getTypeNumber() == probe.getTypeNumber()
                                                        || edge.getSourceId()
                                                                == probe.getSourceId())
                                .count()
                        == 1;
    }
}
