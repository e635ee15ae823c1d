package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.engine.host.column.ColumnBuilder;
import io.flinkgpu.runtime.engine.host.column.ConstantColumns;
import io.flinkgpu.runtime.engine.host.column.RangeCopies;
import io.flinkgpu.runtime.engine.host.column.SelectionVector;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Implements UNNEST on the CPU: it gives a row for each element of a column of arrays, multisets or
 * maps.
 */
final class Unnester {
    private static final LogicalType INT = new IntType(false);

    /** Hears of each row of the result. */
    private interface Rows {
        /**
         * @param ordinal from 1, or 0 for the row of NULLs that stands for an empty collection
         */
        void add(int row, int collection, int element, int ordinal);
    }

    private final BufferAllocator allocator;
    private final UnnestSpec plan;
    private final ColumnReader collections;
    private final HostColumn elements;
    private final ColumnReader elementReader;

    /** How often a multiset has each element. */
    private final @Nullable ColumnReader copies;

    Unnester(BufferAllocator allocator, Column column, UnnestSpec plan) {
        HostColumn child = ((HostColumn) column).children().get(0);
        boolean isMultiset = plan.collectionType().is(LogicalTypeRoot.MULTISET);
        this.allocator = allocator;
        this.plan = plan;
        this.collections = new ColumnReader(column);
        this.elements = isMultiset ? child.children().get(0) : child;
        this.elementReader = new ColumnReader(elements);
        this.copies = isMultiset ? new ColumnReader(child.children().get(1)) : null;
    }

    /** As {@link Engine#unnest}. */
    Optional<Batch> unnest(boolean numbered, int mostRows) {
        int count = forEachRow(mostRows, (row, collection, element, ordinal) -> {});
        if (count < 0) {
            return Optional.empty();
        }
        try (RawBuffer indexes = RawBuffer.allocate(allocator, (long) count * Integer.BYTES)) {
            forEachRow(count, (row, collection, element, ordinal) -> indexes.putInt(row, element));
            SelectionVector chosen = new SelectionVector(indexes, 0, count);
            int first = numbered ? 1 : 0;
            return Optional.of(
                    Batch.build(
                            first + plan.wanted().size(),
                            count,
                            i ->
                                    i < first
                                            ? owners(count)
                                            : part(plan.wanted().get(i - first), chosen)));
        }
    }

    /** Gives the number of rows, or -1 as soon as there are too many. */
    private int forEachRow(int mostRows, Rows rows) {
        boolean dropsNulls = plan.dropsNullElements();
        int row = 0;
        for (int collection = 0; collection < collections.rowCount(); collection++) {
            int ordinal = 0;
            int end = collections.start(collection + 1);
            for (int element = collections.start(collection); element < end; element++) {
                int times = dropsNulls && elementReader.isNull(element) ? 0 : times(element);
                if (times > mostRows - row) {
                    return -1;
                }
                for (int copy = 0; copy < times; copy++) {
                    rows.add(row++, collection, element, ++ordinal);
                }
            }
            if (ordinal == 0 && plan.keepsEmpty()) {
                if (row == mostRows) {
                    return -1;
                }
                rows.add(row++, collection, elements.rowCount(), 0);
            }
        }
        return row;
    }

    private int times(int element) {
        if (copies == null) {
            return 1;
        }
        return copies.isNull(element) ? 0 : copies.data().getInt(element);
    }

    private Column owners(int count) {
        try (ColumnBuilder column = new ColumnBuilder(allocator, INT, count)) {
            RawBuffer values = column.allocateValues();
            forEachRow(
                    count, (row, collection, element, ordinal) -> values.putInt(row, collection));
            return column.build();
        }
    }

    private Column ordinals(LogicalType type, int count) {
        try (ColumnBuilder column = new ColumnBuilder(allocator, type, count)) {
            RawBuffer values = column.allocateValues();
            forEachRow(
                    count,
                    (row, collection, element, ordinal) -> {
                        values.putInt(row, ordinal);
                        if (ordinal == 0) {
                            column.setNull(row);
                        }
                    });
            return column.build();
        }
    }

    private Column part(int index, SelectionVector chosen) {
        LogicalType type = plan.elementTypes().get(index);
        if (plan.isOrdinality(index)) {
            return ordinals(type, chosen.count());
        }
        Column source = plan.spreadsFields() ? elements.children().get(index) : elements;
        if (!plan.keepsEmpty()) {
            return chosen.gather(allocator, source, type);
        }
        Expression.Literal missing = new Expression.Literal(null, source.type());
        try (Batch values = Batch.of(source.retain());
                Batch oneNull = Batch.of(ConstantColumns.repeat(allocator, missing, 1));
                Batch padded = RangeCopies.concatenate(allocator, List.of(values, oneNull))) {
            return chosen.gather(allocator, padded.column(0), type);
        }
    }
}
