package io.flinkgpu.formats.sink.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.ColumnWriterOptions;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** Describes the columns of one file to cuDF's writers, and checks that they can hold the NULLs. */
final class WriterSchema {
    private final boolean orc;
    private final Workspace work;

    WriterSchema(boolean orc, Workspace work) {
        this.orc = orc;
        this.work = work;
    }

    /**
     * @throws DeclinedException if Flink's writer has to deal with a NULL
     */
    void add(
            ColumnWriterOptions.NestedBuilder<?, ?> file,
            RowType.RowField field,
            ColumnView column) {
        addChild(file, field.getName(), field.getType(), column, 0);
    }

    /**
     * @param nullRows how many of the column's NULLs are only the fields of a NULL row
     */
    private void addChild(
            ColumnWriterOptions.NestedBuilder<?, ?> parent,
            String name,
            LogicalType type,
            ColumnView column,
            long nullRows) {
        // Despite its name, this is the builder's one method that takes a column of any kind.
        parent.withMapColumn(
                describe(name, type, column, isOptional(name, type, column, nullRows)));
    }

    private boolean isOptional(String name, LogicalType type, ColumnView column, long nullRows) {
        if (orc || type.isNullable()) {
            return true;
        }
        if (column.getNullCount() > nullRows) {
            throw new DeclinedException("the field " + name + " is NOT NULL and has a NULL", null);
        }
        // cuDF writes every value of a required leaf, even those of NULL rows.
        return nullRows > 0;
    }

    private ColumnWriterOptions describe(
            String name, LogicalType type, ColumnView column, boolean optional) {
        List<ColumnView> children = NestedViews.children(column, work);
        List<LogicalType> types = PhysicalType.childTypes(type);
        switch (type.getTypeRoot()) {
            case ROW -> {
                ColumnWriterOptions.StructBuilder row =
                        ColumnWriterOptions.structBuilder(name, optional);
                List<String> names = ((RowType) type).getFieldNames();
                for (int i = 0; i < children.size(); i++) {
                    addChild(
                            row,
                            names.get(i),
                            types.get(i),
                            children.get(i),
                            column.getNullCount());
                }
                return row.build();
            }
            case ARRAY -> {
                ColumnWriterOptions.ListBuilder list =
                        ColumnWriterOptions.listBuilder(name, optional);
                addChild(list, "element", types.get(0), children.get(0), 0);
                return list.build();
            }
            case MAP, MULTISET -> {
                return describeMap(
                        name,
                        types.get(0).getChildren(),
                        NestedViews.children(children.get(0), work),
                        optional);
            }
            default -> {
                return new ColumnWriterOptions(
                        name,
                        !orc && type.is(LogicalTypeFamily.TIMESTAMP),
                        type instanceof DecimalType decimal
                                ? decimal.getPrecision()
                                : ColumnWriterOptions.UNKNOWN_PRECISION,
                        optional);
            }
        }
    }

    private ColumnWriterOptions describeMap(
            String name, List<LogicalType> types, List<ColumnView> entry, boolean optional) {
        if (entry.get(0).getNullCount() > 0) {
            throw new DeclinedException("the map " + name + " has a NULL key", null);
        }
        return ColumnWriterOptions.mapColumn(
                name,
                describe("key", types.get(0), entry.get(0), false),
                describe(
                        "value",
                        types.get(1),
                        entry.get(1),
                        isOptional("value", types.get(1), entry.get(1), 0)),
                optional);
    }
}
