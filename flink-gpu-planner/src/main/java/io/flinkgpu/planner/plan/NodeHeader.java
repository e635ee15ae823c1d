package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.RelationEstimate;
import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The properties that every plan node has: its label in EXPLAIN, its columns, its estimated size,
 * and what is known about the Flink node that it stands for.
 *
 * @param origin null for a node that a pass has added
 */
@Internal
public record NodeHeader(
        NodeLabel label, RowType rowType, SizeEstimate size, @Nullable FlinkOrigin origin) {
    /** The header of a node that a pass puts on top of this one, with the same rows and columns. */
    public NodeHeader forAdded(String name) {
        return new NodeHeader(NodeLabel.of(name), rowType, size, null);
    }

    public NodeHeader withLabel(NodeLabel newLabel) {
        return new NodeHeader(newLabel, rowType, size, origin);
    }

    public NodeHeader withRowType(RowType newType) {
        return new NodeHeader(label, newType, size, origin);
    }

    public NodeHeader withRows(double rows) {
        return new NodeHeader(label, rowType, size.withRows(rows), origin);
    }

    /**
     * The header with the given columns. A column that is listed again gets a number in its name.
     */
    public NodeHeader select(int[] columns) {
        return withFields(ColumnNumbers.pick(rowType.getFields(), columns), size.select(columns));
    }

    /** The header with a further column, which gets a number in its name if that is taken. */
    public NodeHeader withColumn(String name, LogicalType type, ColumnEstimate estimate) {
        List<RowType.RowField> fields = new ArrayList<>(rowType.getFields());
        fields.add(new RowType.RowField(name, type));
        List<ColumnEstimate> estimates = new ArrayList<>(size.estimate().columns());
        estimates.add(estimate);
        return withFields(
                fields,
                new SizeEstimate(new RelationEstimate(size.rows(), estimates), size.isKnown()));
    }

    private NodeHeader withFields(List<RowType.RowField> given, SizeEstimate newSize) {
        Set<String> taken = new HashSet<>();
        List<RowType.RowField> fields = new ArrayList<>();
        for (RowType.RowField field : given) {
            String name = field.getName();
            for (int number = taken.size(); !taken.add(name); number++) {
                name = field.getName() + number;
            }
            fields.add(new RowType.RowField(name, field.getType()));
        }
        return new NodeHeader(label, new RowType(rowType.isNullable(), fields), newSize, origin);
    }
}
