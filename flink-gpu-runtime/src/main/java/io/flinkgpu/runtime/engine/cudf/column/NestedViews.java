package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.ColumnView;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Takes nested columns apart and puts them together, as views that the workspace owns. No column
 * may be a slice of another.
 */
@Internal
public final class NestedViews {
    private NestedViews() {}

    /** A struct's fields, or the elements of all of a list's rows. Other columns have none. */
    public static List<ColumnView> children(ColumnView column, Workspace work) {
        return IntStream.range(0, column.getNumChildren())
                .mapToObj(i -> work.child(column, i))
                .toList();
    }

    /** A list or struct with the rows and NULLs of this one, over other children. */
    public static ColumnView withChildren(
            ColumnView column, List<ColumnView> children, Workspace work) {
        return work.own(
                new ColumnView(
                        column.getType(),
                        column.getRowCount(),
                        Optional.of(column.getNullCount()),
                        column.getValid(),
                        column.getOffsets(),
                        children.toArray(ColumnView[]::new)));
    }

    /**
     * Converts each leaf, first to last. A flat column is its own leaf. If no leaf changes, the
     * result is the column itself.
     *
     * @param type has the shape of the column
     * @param leaves gives a column with the same rows and NULLs
     */
    public static ColumnView mapLeaves(
            ColumnView column,
            LogicalType type,
            Workspace work,
            BiFunction<ColumnView, LogicalType, ColumnView> leaves) {
        if (!PhysicalType.isNested(type)) {
            return leaves.apply(column, type);
        }
        List<LogicalType> types = PhysicalType.childTypes(type);
        List<ColumnView> children = children(column, work);
        List<ColumnView> converted = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            converted.add(mapLeaves(children.get(i), types.get(i), work, leaves));
        }
        return converted.equals(children) ? column : withChildren(column, converted, work);
    }

    /**
     * Gives the rows in a column, at any depth, the fields that they lack, as NULLs.
     *
     * @param type the column's, whose rows have some of the whole type's fields
     */
    public static ColumnView withAllFields(
            ColumnView column, LogicalType type, LogicalType whole, Workspace work) {
        if (!PhysicalType.isNested(type) || type.equals(whole)) {
            return column;
        }
        List<ColumnView> children = children(column, work);
        List<LogicalType> types = PhysicalType.childTypes(type);
        List<LogicalType> wholeTypes = PhysicalType.childTypes(whole);
        List<ColumnView> all = new ArrayList<>();
        for (int i = 0; i < wholeTypes.size(); i++) {
            int at =
                    type instanceof RowType row
                            ? row.getFieldIndex(((RowType) whole).getFieldNames().get(i))
                            : i;
            all.add(
                    at < 0
                            ? work.nulls(wholeTypes.get(i), (int) column.getRowCount())
                            : withAllFields(
                                    children.get(at), types.get(at), wholeTypes.get(i), work));
        }
        return withChildren(column, all, work);
    }
}
