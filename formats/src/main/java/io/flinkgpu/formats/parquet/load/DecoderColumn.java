package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.parquet.metadata.StoredColumn;
import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.formats.parquet.vector.type.ParquetField;
import org.apache.flink.formats.parquet.vector.type.ParquetGroupField;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Tells a {@link ParquetDecoder} how to rebuild one column of a scan, or one node of a nested
 * column, from the {@link DecoderLeaf}s that it has decoded. A node's NULLs and offsets can be
 * taken from any leaf below it.
 *
 * @param lists how many lists are around it
 * @param optionals the optional nodes from the innermost of those lists down to this node
 * @param children by their position among {@link PhysicalType#childTypes}. A field that is missing
 *     here is not read, and is NULL
 * @param leaf null for a nested type
 */
@Internal
public record DecoderColumn(
        LogicalType type,
        int lists,
        int optionals,
        SortedMap<Integer, DecoderColumn> children,
        @Nullable DecoderLeaf leaf) {
    /**
     * @param firstIndex the position of its first leaf among those that the scan reads
     */
    static DecoderColumn of(StoredColumn column, int firstIndex) {
        Builder builder = new Builder(column.leaves(), firstIndex);
        return column.nesting() == null
                ? builder.leaf(
                        List.of(
                                Math.min(
                                        1,
                                        column.leaves()
                                                .get(0)
                                                .descriptor()
                                                .getMaxDefinitionLevel())))
                : builder.node(column.type(), column.nesting(), List.of(), 0);
    }

    /** From the first field to the last. */
    public List<DecoderLeaf> leaves() {
        return leaf != null
                ? List.of(leaf)
                : children.values().stream().flatMap(child -> child.leaves().stream()).toList();
    }

    private static final class Builder {
        private final Iterator<StoredLeaf> leaves;
        private int index;

        Builder(List<StoredLeaf> leaves, int firstIndex) {
            this.leaves = leaves.iterator();
            this.index = firstIndex;
        }

        DecoderColumn leaf(List<Integer> optionals) {
            DecoderLeaf leaf = DecoderLeaf.of(index++, leaves.next(), optionals);
            int lists = leaf.maxRepetition();
            return new DecoderColumn(
                    leaf.type(), lists, optionals.get(lists), new TreeMap<>(), leaf);
        }

        /**
         * @param outer the optional nodes above each list around the field
         * @param base the definition level from which the innermost of those lists has an element
         */
        DecoderColumn node(LogicalType type, ParquetField field, List<Integer> outer, int base) {
            int optionals = field.getDefinitionLevel() - base;
            List<Integer> path = Stream.concat(outer.stream(), Stream.of(optionals)).toList();
            if (!(field instanceof ParquetGroupField group)) {
                return leaf(path);
            }
            boolean row = type.is(LogicalTypeRoot.ROW);
            boolean map = !row && !type.is(LogicalTypeRoot.ARRAY);
            LogicalType parent = map ? PhysicalType.childTypes(type).get(0) : type;
            SortedMap<Integer, DecoderColumn> children = new TreeMap<>();
            for (int i = 0; i < group.getChildren().size(); i++) {
                int position = row ? StoredColumn.declaredPosition(type, group, i) : i;
                children.put(
                        position,
                        node(
                                parent.getChildren().get(position),
                                group.getChildren().get(i),
                                row ? outer : path,
                                row ? base : field.getDefinitionLevel() + 1));
            }
            if (map) {
                children =
                        new TreeMap<>(
                                Map.of(
                                        0,
                                        new DecoderColumn(parent, path.size(), 0, children, null)));
            }
            return new DecoderColumn(type, outer.size(), optionals, children, null);
        }
    }
}
