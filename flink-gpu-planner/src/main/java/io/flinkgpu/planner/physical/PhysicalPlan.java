package io.flinkgpu.planner.physical;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;

/**
 * A plan of Flink's physical nodes, before any is converted.
 *
 * @param isFlinks whether it is the plan that stock Flink runs, and not one that has the plugin's
 *     statistics and join order
 */
@Internal
public record PhysicalPlan(List<RelNode> roots, boolean isFlinks) {}
