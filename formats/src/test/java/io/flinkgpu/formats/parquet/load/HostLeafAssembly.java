package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.scan.ScanColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Puts the leaves of an in-memory file together, a row at a time, where there is no GPU to do it.
 */
public final class HostLeafAssembly {
    private HostLeafAssembly() {}

    /** How Flink would declare the leaf's column. */
    public static ScanColumn column(DecoderLeaf leaf) {
        return new ScanColumn(leaf.name(), typeFrom(leaf, 0), ScanColumn.Origin.FILE);
    }

    /** That of the first node inside so many lists. */
    private static LogicalType typeFrom(DecoderLeaf leaf, int lists) {
        LogicalType type =
                lists == leaf.maxRepetition()
                        ? leaf.type()
                        : new ArrayType(typeFrom(leaf, lists + 1));
        for (int row = 1; row < leaf.optionals().get(lists); row++) {
            type = RowType.of(new LogicalType[] {type}, new String[] {"element"});
        }
        return type;
    }

    /**
     * @param stored has a field for each leaf, and is borrowed
     */
    public static RowData assemble(List<DecoderColumn> columns, RowData stored) {
        List<DecoderLeaf> leaves = DecoderSchema.leaves(columns);
        Function<DecoderLeaf, Object> values =
                leaf ->
                        RowData.createFieldGetter(
                                        typeFrom(leaf, 0).copy(true), leaves.indexOf(leaf))
                                .getFieldOrNull(stored);
        return GenericRowData.of(
                columns.stream().map(column -> assemble(column, values)).toArray());
    }

    /**
     * @param values each leaf's first node inside the lists around this node
     */
    private static Object assemble(DecoderColumn node, Function<DecoderLeaf, Object> values) {
        Object own = find(node, node.leaves().get(0), values);
        if (own == null && node.optionals() > 0 || node.leaf() != null) {
            return own instanceof BinaryStringData text ? text.copy() : own;
        }
        if (node.type().is(LogicalTypeRoot.ROW)) {
            GenericRowData row = new GenericRowData(node.type().getChildren().size());
            node.children()
                    .forEach((position, field) -> row.setField(position, assemble(field, values)));
            return row;
        }
        List<Object> elements = new ArrayList<>();
        for (int i = 0; i < ((ArrayData) own).size(); i++) {
            int index = i;
            elements.add(
                    assemble(
                            node.children().get(0),
                            leaf ->
                                    ArrayData.createElementGetter(
                                                    typeFrom(leaf, node.lists() + 1).copy(true))
                                            .getElementOrNull(
                                                    (ArrayData) find(node, leaf, values), index)));
        }
        if (node.type().is(LogicalTypeRoot.ARRAY)) {
            return new GenericArrayData(elements.toArray());
        }
        return new Entries(part(elements, 0), part(elements, 1));
    }

    private static Object find(
            DecoderColumn node, DecoderLeaf leaf, Function<DecoderLeaf, Object> values) {
        Object value = values.apply(leaf);
        LogicalType type = typeFrom(leaf, node.lists());
        for (int row = 1; row < node.optionals() && value != null; row++) {
            type = type.getChildren().get(0);
            value = RowData.createFieldGetter(type.copy(true), 0).getFieldOrNull((RowData) value);
        }
        return value;
    }

    private static ArrayData part(List<Object> entries, int field) {
        return new GenericArrayData(
                entries.stream().map(entry -> ((GenericRowData) entry).getField(field)).toArray());
    }

    /** Keeps the order of the entries, and equal keys. */
    private record Entries(ArrayData keyArray, ArrayData valueArray) implements MapData {
        @Override
        public int size() {
            return keyArray.size();
        }
    }
}
