package io.flinkgpu.planner.rule.over;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.physical.ColumnTypes;
import io.flinkgpu.planner.physical.FlinkSorts;
import io.flinkgpu.planner.physical.KeyTypes;
import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.planner.plan.property.Requirement;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.window.FrameReduction;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * The partitions of a window and the order within them, and the boundaries of frames in that order.
 */
record WindowOrder(List<SortKey> partition, List<SortKey> order) {
    /** As in Flink, a partition key takes its direction from the ORDER BY if it is there too. */
    static WindowOrder of(int[] partitionKeys, List<SortKey> order) {
        return new WindowOrder(
                Arrays.stream(partitionKeys)
                        .mapToObj(
                                column ->
                                        order.stream()
                                                .filter(key -> key.column() == column)
                                                .findFirst()
                                                .orElse(new SortKey(column, true, true)))
                        .toList(),
                order);
    }

    /**
     * @param comparesPeers whether it matters which rows are equal in the order
     */
    Optional<Reason> fallbackReason(RelNode input, boolean comparesPeers) {
        if (TypeChecks.anyFloat(
                ColumnTypes.of(input), columns(comparesPeers ? sortKeys() : partition))) {
            return Optional.of(
                    Reason.of(
                            "Flink's windows have their own rule for NaN and -0.0 keys",
                            "cast the float key to DECIMAL"));
        }
        List<LogicalType> types = ColumnTypes.of(input);
        if (comparesPeers
                && order.stream().anyMatch(key -> PhysicalType.isNested(types.get(key.column())))) {
            return Optional.of(
                    Reason.of(
                            "Flink's windows cannot always tell peers by a nested value",
                            "order by its parts instead"));
        }
        return KeyTypes.fallbackReason(input, columns(sortKeys()));
    }

    private static int[] columns(List<SortKey> keys) {
        return keys.stream().mapToInt(SortKey::column).toArray();
    }

    List<SortKey> sortKeys() {
        return Stream.concat(partition.stream(), order.stream()).distinct().toList();
    }

    /** Each partition has to be in one task, in the order of Flink's sort. */
    Requirement requirement(RelNode input, PlanSettings settings) {
        return Requirement.groupedBy(columns(partition))
                .sortedBy(FlinkSorts.order(input, sortKeys(), settings));
    }

    FrameBoundary partitionEdge(boolean after) {
        return new FrameBoundary(partition, 0, after);
    }

    FrameBoundary peerEdge(boolean after) {
        return new FrameBoundary(sortKeys(), 0, after);
    }

    /** Before or after the row that lies this many rows ahead. */
    FrameBoundary row(long ahead, boolean after) {
        return beyond(FrameReduction.POSITION, ahead, after);
    }

    /** Before or after the rows whose first order key lies this far ahead. */
    FrameBoundary value(long ahead, boolean after) {
        return beyond(order.get(0), order.get(0).ascending() ? ahead : -ahead, after);
    }

    private FrameBoundary beyond(SortKey key, long shift, boolean after) {
        return new FrameBoundary(
                Stream.concat(partition.stream(), Stream.of(key)).toList(), shift, after);
    }

    static FrameReduction countRows(FrameBoundary start, FrameBoundary end) {
        return new FrameReduction(
                start, end, new Reduction(Reduction.Kind.COUNT_ROWS, -1, new BigIntType()));
    }

    /** One less than the rank. */
    FrameReduction rowsBeforePeers() {
        return countRows(partitionEdge(false), peerEdge(false));
    }
}
