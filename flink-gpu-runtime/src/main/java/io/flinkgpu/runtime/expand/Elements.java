package io.flinkgpu.runtime.expand;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.BatchRow;
import io.flinkgpu.runtime.batch.BatchWriter;
import io.flinkgpu.runtime.engine.Unnesting;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Lists the elements of collections on the host, as Flink's UNNEST does. */
final class Elements {
    private final Unnesting plan;
    private final LogicalType collectionType;

    /** For an array's or a multiset's elements, or for a map's keys and values. */
    private final List<ArrayData.ElementGetter> parts;

    /** For the fields of elements that are rows; otherwise null. */
    private final @Nullable List<RowData.FieldGetter> fields;

    private final GenericRowData output;

    Elements(Unnesting plan) {
        this.plan = plan;
        this.collectionType = plan.collectionType();
        this.parts =
                collectionType.getChildren().stream()
                        .map(type -> ArrayData.createElementGetter(type.copy(true)))
                        .toList();
        this.fields =
                parts.size() == 1 && collectionType.getChildren().get(0) instanceof RowType row
                        ? IntStream.range(0, row.getFieldCount())
                                .mapToObj(
                                        i ->
                                                RowData.createFieldGetter(
                                                        row.getTypeAt(i).copy(true), i))
                                .toList()
                        : null;
        this.output = new GenericRowData(1 + plan.elementTypes().size());
    }

    /**
     * A row for each element in a borrowed host column, which starts with the number of its
     * collection.
     */
    Batch of(Batch collections, BufferAllocator allocator) {
        try (BatchWriter writer = new BatchWriter(plan.resultTypes(), allocator)) {
            BatchRow row = new BatchRow(collections);
            for (int number = 0; number < collections.rowCount(); number++) {
                row.moveTo(number);
                output.setField(0, number);
                int before = writer.rowCount();
                if (!row.isNullAt(0)) {
                    writeElements(row, writer);
                }
                if (plan.keepsEmpty() && writer.rowCount() == before) {
                    IntStream.range(1, output.getArity())
                            .forEach(field -> output.setField(field, null));
                    writer.write(output);
                }
            }
            return writer.take();
        }
    }

    private void writeElements(RowData row, BatchWriter writer) {
        MapData map = collectionType.is(LogicalTypeRoot.ARRAY) ? null : row.getMap(0);
        ArrayData array = map == null ? row.getArray(0) : map.keyArray();
        int ordinal = 0;
        for (int i = 0; i < array.size(); i++) {
            Object element = parts.get(0).getElementOrNull(array, i);
            int copies = 1;
            if (map != null && parts.size() == 2) {
                output.setField(2, parts.get(1).getElementOrNull(map.valueArray(), i));
            } else if (map != null) {
                copies = map.valueArray().getInt(i);
            }
            if (fields == null) {
                output.setField(1, element);
            } else if (element == null) {
                // Flink takes a NULL row for no row.
                continue;
            } else {
                for (int field = 0; field < fields.size(); field++) {
                    output.setField(1 + field, fields.get(field).getFieldOrNull((RowData) element));
                }
            }
            for (int copy = 0; copy < copies; copy++) {
                if (plan.withOrdinality()) {
                    output.setField(output.getArity() - 1, ++ordinal);
                }
                writer.write(output);
            }
        }
    }
}
