package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.formats.parquet.vector.ParquetSplitReaderUtil;
import org.apache.flink.formats.parquet.vector.type.ParquetField;
import org.apache.flink.formats.parquet.vector.type.ParquetGroupField;
import org.apache.flink.formats.parquet.vector.type.ParquetPrimitiveField;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Preconditions;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table, matched to the leaves in which one Parquet file stores it.
 *
 * @param leaves those that the scan reads, in the order of the declared type
 * @param nesting for a nested column, where Flink's reader finds the fields that the query uses
 */
@Internal
public record StoredColumn(
        LogicalType type, String name, List<StoredLeaf> leaves, @Nullable ParquetField nesting) {
    /**
     * @param whole the column as if it were flat
     * @throws RuntimeException if the stored type does not fit the declared one
     */
    static StoredColumn of(ScanColumn column, StoredLeaf whole) {
        if (!PhysicalType.isNested(column.type())) {
            whole.newVector(0);
            return new StoredColumn(column.type(), whole.name(), List.of(whole), null);
        }
        try {
            return nested(column, whole);
        } catch (RuntimeException e) {
            // Flink starts with its vectors, so their error is the one that it raises.
            ParquetSplitReaderUtil.createWritableColumnVector(
                    0, column.type(), whole.field(), alone(whole).getColumns(), 0);
            throw e;
        }
    }

    private static StoredColumn nested(ScanColumn column, StoredLeaf whole) {
        ParquetField nesting =
                ParquetSplitReaderUtil.buildFieldsList(
                                List.of(new RowType.RowField(whole.name(), column.usedType())),
                                List.of(whole.name()),
                                new ColumnIOFactory().getColumnIO(alone(whole)))
                        .get(0);
        List<StoredLeaf> leaves =
                primitives(nesting)
                        .map(
                                leaf ->
                                        new StoredLeaf(
                                                leaf.getType(),
                                                leaf.getDescriptor().getPrimitiveType(),
                                                leaf.getDescriptor(),
                                                whole.leafIndex() + leaf.getId(),
                                                true))
                        .toList();
        leaves.forEach(leaf -> leaf.newVector(0));
        Preconditions.checkArgument(
                leaves.stream().map(StoredLeaf::leafIndex).distinct().count() == leaves.size(),
                "Two declared fields name the same stored one");
        return new StoredColumn(column.type(), whole.name(), leaves, nesting);
    }

    private static MessageType alone(StoredLeaf whole) {
        return new MessageType("column", whole.field());
    }

    private static Stream<ParquetPrimitiveField> primitives(ParquetField field) {
        return field instanceof ParquetGroupField group
                ? group.getChildren().stream().flatMap(StoredColumn::primitives)
                : Stream.of((ParquetPrimitiveField) field);
    }

    /** The position in a declared row of a field that is read. */
    public static int declaredPosition(LogicalType declared, ParquetGroupField read, int child) {
        return ((RowType) declared)
                .getFieldIndex(((RowType) read.getType()).getFieldNames().get(child));
    }

    /**
     * Whether the levels that Flink expects are those of a tree. They are not for a repeated field
     * outside a list, whose rows Flink reads as empty or NULL.
     */
    boolean hasRegularLevels() {
        return nesting == null || isRegular(nesting, 0, 0);
    }

    private static boolean isRegular(ParquetField field, int repetition, int leastDefinition) {
        int list = field.getType().is(LogicalTypeRoot.ROW) ? 0 : 1;
        return field.getRepetitionLevel() == repetition
                && field.getDefinitionLevel() >= leastDefinition
                && (!(field instanceof ParquetGroupField group)
                        || group.getChildren().stream()
                                .allMatch(
                                        child ->
                                                isRegular(
                                                        child,
                                                        repetition + list,
                                                        field.getDefinitionLevel() + list)));
    }
}
