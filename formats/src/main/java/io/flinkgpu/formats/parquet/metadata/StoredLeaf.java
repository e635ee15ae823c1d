package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.formats.scan.ScanColumn;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.formats.parquet.vector.ParquetSplitReaderUtil;
import org.apache.flink.table.data.columnar.vector.writable.WritableColumnVector;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * A leaf of a Parquet file's schema, matched to the type that the table declares for it. A leaf is
 * a flat column, or a primitive field of a nested one, and has one chunk in each row group.
 *
 * @param type as it is declared
 * @param field for a flat column, the top-level field of that exact name, or of that id
 * @param descriptor that of the field's first leaf, which is what Flink reads
 * @param leafIndex the position of the leaf among the file's leaves
 * @param nested whether it is declared inside a row, an array or a map
 */
@Internal
public record StoredLeaf(
        LogicalType type, Type field, ColumnDescriptor descriptor, int leafIndex, boolean nested) {

    /** Finds columns in one file. */
    public static final class Finder {
        private final MessageType schema;
        private final List<ColumnDescriptor> leaves;
        private final Map<String, Integer> firstLeaves = new HashMap<>();
        private final Map<Integer, String> namesById = new HashMap<>();

        public Finder(MessageType schema) {
            this.schema = schema;
            this.leaves = schema.getColumns();
            for (Type field : schema.getFields()) {
                if (field.getId() != null) {
                    namesById.putIfAbsent(field.getId().intValue(), field.getName());
                }
            }
            for (int i = 0; i < leaves.size(); i++) {
                firstLeaves.putIfAbsent(leaves.get(i).getPath()[0], i);
            }
        }

        /** The column as if it were flat, or null if the file lacks it. */
        public @Nullable StoredLeaf find(ScanColumn column) {
            String name =
                    column.fieldId() == null ? column.name() : namesById.get(column.fieldId());
            Integer index = firstLeaves.get(name);
            return index == null || column.origin() != ScanColumn.Origin.FILE
                    ? null
                    : new StoredLeaf(
                            column.type(), schema.getType(name), leaves.get(index), index, false);
        }
    }

    String name() {
        return nested ? String.join(".", descriptor.getPath()) : field.getName();
    }

    /** The column's chunk in a row group, or null if a corrupt footer lists none. */
    public @Nullable ColumnChunkMetaData chunk(BlockMetaData block) {
        List<ColumnChunkMetaData> chunks = block.getColumns();
        if (leafIndex < chunks.size() && holds(chunks.get(leafIndex))) {
            return chunks.get(leafIndex);
        }
        return chunks.stream().filter(this::holds).findFirst().orElse(null);
    }

    private boolean holds(ColumnChunkMetaData chunk) {
        return Arrays.equals(chunk.getPath().toArray(), descriptor.getPath());
    }

    /**
     * The vector that Flink's reader fills.
     *
     * @throws IllegalArgumentException if Flink does not read the stored type as the declared one
     */
    public WritableColumnVector newVector(int rows) {
        if (FlinkReaderGaps.coversType(this)) {
            return FlinkReaderGaps.newVector(type, rows);
        }
        return ParquetSplitReaderUtil.createWritableColumnVector(
                rows,
                type,
                field,
                List.of(descriptor),
                nested ? descriptor.getPath().length - 1 : 0);
    }
}
