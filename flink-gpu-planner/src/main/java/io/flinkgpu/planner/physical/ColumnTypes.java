package io.flinkgpu.planner.physical;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** The logical types of the columns of one of Flink's nodes. */
@Internal
public final class ColumnTypes {
    private ColumnTypes() {}

    public static RowType rowType(RelNode node) {
        return FlinkTypeFactory.toLogicalRowType(node.getRowType());
    }

    public static List<LogicalType> of(RelNode node) {
        return rowType(node).getChildren();
    }

    /** Names the first column, of the node or of its inputs, that a batch cannot hold. */
    public static Optional<Reason> fallbackReason(RelNode node) {
        return Stream.concat(Stream.of(node), node.getInputs().stream())
                .flatMap(side -> rowType(side).getFields().stream())
                .filter(field -> !PhysicalType.canHold(field.getType()))
                .findFirst()
                .map(
                        field ->
                                Reason.of(
                                        "a batch cannot hold " + describe(field),
                                        "cast it to another type, or leave it out"));
    }

    static String describe(RowType.RowField field) {
        return "column " + field.getName() + " of type " + field.getType().asSummaryString();
    }
}
