package io.flinkgpu.planner.plan.origin;

import io.flinkgpu.hook.Reason;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The facts about one node from which the placement pass decides whether it runs on the GPU or on
 * Flink.
 *
 * @param gain what running it on the GPU saves, in the unit of {@link ConversionCost}
 * @param keepsOrder whether the order of its input shows in its output, so that a sort below it has
 *     to stay
 * @param mergesOwnBuffers whether it merges partial results that Flink and an engine lay out
 *     differently, so that it has to run where the partial aggregate does
 * @param rowOrder null unless the answer depends on its giving rows in the order of Flink's
 *     operator
 * @param dependsOnFusion whether Flink's operator gives another answer when it is not fused with
 *     its inputs
 * @param makesVariableScaleDecimals whether it makes decimals whose scale is not that of their type
 * @param ordersTextAmbiguously whether it compares texts in an order that depends on which of
 *     Flink's operators they have passed
 */
@Internal
public record PlacementFacts(
        double gain,
        boolean keepsOrder,
        boolean mergesOwnBuffers,
        @Nullable RowOrderNeed rowOrder,
        boolean dependsOnFusion,
        boolean makesVariableScaleDecimals,
        boolean ordersTextAmbiguously) {
    /**
     * A node's duty to give its rows in the order of Flink's operator.
     *
     * @param reason what EXPLAIN says if the node stays on Flink for it
     */
    public record RowOrderNeed(Reason reason, OrderSupport support) {}

    /** Whether the GPU node gives its rows in the order of Flink's operator. */
    public enum OrderSupport {
        ALWAYS,
        /** It does unless an exchange deals its batches out, before it or after it. */
        WITHIN_A_STAGE,
        NEVER
    }
}
