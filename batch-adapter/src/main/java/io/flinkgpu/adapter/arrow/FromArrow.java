package io.flinkgpu.adapter.arrow;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Copies rows of Arrow's vectors into host columns. The fields of a row are found by name, and
 * dictionaries are resolved at any depth. It trusts no offset, length or index.
 */
@Internal
public final class FromArrow {
    private final DictionaryProvider dictionaries;

    public FromArrow(DictionaryProvider dictionaries) {
        this.dictionaries = dictionaries;
    }

    /** The vector that has the values: its dictionary, if it has one. */
    public FieldVector values(FieldVector vector) {
        DictionaryEncoding encoding = vector.getField().getDictionary();
        return encoding == null ? vector : dictionaries.lookup(encoding.getId()).getVector();
    }

    /** Whether a column of this Flink type can take the vector's values. */
    public boolean reads(FieldVector vector, LogicalType type) {
        FieldVector values = values(vector);
        ArrowType stored = values.getField().getType();
        if (stored instanceof ArrowType.Null) {
            return true;
        }
        if (!PhysicalType.isNested(type)) {
            return FlatArrowValues.reads(stored, type);
        }
        boolean sameKind =
                switch (type.getTypeRoot()) {
                    case ROW -> stored instanceof ArrowType.Struct;
                    case ARRAY ->
                            stored instanceof ArrowType.List
                                    || stored instanceof ArrowType.LargeList
                                    || stored instanceof ArrowType.FixedSizeList;
                    default -> stored instanceof ArrowType.Map;
                };
        if (!sameKind) {
            return false;
        }
        List<LogicalType> types = PhysicalType.partTypes(type);
        return IntStream.range(0, types.size())
                .allMatch(
                        i ->
                                part(values, type, i)
                                        .filter(part -> reads(part, types.get(i)))
                                        .isPresent());
    }

    /** Writers differ in their names for an element, a key and a value. */
    private static Optional<FieldVector> part(FieldVector vector, LogicalType type, int index) {
        List<FieldVector> children = vector.getChildrenFromFields();
        if (type instanceof RowType row) {
            String name = row.getFieldNames().get(index);
            return children.stream().filter(child -> child.getName().equals(name)).findFirst();
        }
        return (PhysicalType.isMap(type) ? children.get(0).getChildrenFromFields() : children)
                .stream().skip(index).findFirst();
    }

    /**
     * A column, which the caller closes, of a type that {@link #reads} the vector.
     *
     * @param used the type without the fields that may be left NULL
     */
    public HostColumn copy(
            FieldVector vector,
            LogicalType type,
            LogicalType used,
            int from,
            int rows,
            BufferAllocator allocator) {
        return copy(vector, type, used, ArrowRows.range(from, rows), allocator);
    }

    /**
     * @param vector null if all rows are NULL
     */
    private HostColumn copy(
            @Nullable FieldVector vector,
            LogicalType type,
            LogicalType used,
            ArrowRows wanted,
            BufferAllocator allocator) {
        ArrowRows rows =
                vector == null ? wanted.map(row -> ArrowRows.NULL) : wanted.withValuesIn(vector);
        if (vector != null && vector.getField().getDictionary() != null) {
            FieldVector words = values(vector);
            return copy(
                    words,
                    type,
                    used,
                    rows.map(row -> index((BaseIntVector) vector, row, words)),
                    allocator);
        }
        FieldVector values =
                vector == null || vector.getField().getType() instanceof ArrowType.Null
                        ? null
                        : vector;
        try (Scope scope = new Scope()) {
            RawBuffer validity = scope.own(validity(rows, allocator));
            if (!PhysicalType.isNested(type)) {
                return new FlatArrowValues(values, type, rows, allocator).copy(validity);
            }
            if (type instanceof RowType) {
                List<HostColumn> fields = copyParts(values, type, used, rows, allocator);
                return HostColumn.struct(type, rows.count(), validity.takeIfOwned(), fields);
            }
            RawBuffer offsets =
                    scope.own(RawBuffer.filled(allocator, (rows.count() + 1L) * Integer.BYTES, 0));
            ArrowRows elements =
                    values == null ? ArrowRows.range(0, 0) : elements(values, rows, offsets);
            List<HostColumn> parts = copyParts(values, type, used, elements, allocator);
            HostColumn child =
                    PhysicalType.isMap(type)
                            ? HostColumn.struct(
                                    PhysicalType.childTypes(type).get(0),
                                    elements.count(),
                                    null,
                                    parts)
                            : parts.get(0);
            return HostColumn.list(
                    type, rows.count(), validity.takeIfOwned(), offsets.take(), child);
        }
    }

    private List<HostColumn> copyParts(
            @Nullable FieldVector vector,
            LogicalType type,
            LogicalType used,
            ArrowRows rows,
            BufferAllocator allocator) {
        List<LogicalType> types = PhysicalType.partTypes(type);
        List<HostColumn> parts = new ArrayList<>();
        try (Scope scope = new Scope()) {
            for (int i = 0; i < types.size(); i++) {
                int usedAt =
                        used instanceof RowType row
                                ? row.getFieldIndex(((RowType) type).getFieldNames().get(i))
                                : i;
                parts.add(
                        scope.own(
                                vector == null || usedAt < 0
                                        ? copy(null, types.get(i), types.get(i), rows, allocator)
                                        : copy(
                                                part(vector, type, i).orElseThrow(),
                                                types.get(i),
                                                PhysicalType.partTypes(used).get(usedAt),
                                                rows,
                                                allocator)));
            }
            scope.transfer();
            return parts;
        }
    }

    private static int index(BaseIntVector indexes, int row, FieldVector words) {
        long index = indexes.getValueAsLong(row);
        checkState(
                index >= 0 && index < words.getValueCount(),
                "An index lies outside its dictionary");
        return (int) index;
    }

    /** No bytes if every row has a value. */
    private static RawBuffer validity(ArrowRows rows, BufferAllocator allocator) {
        RawBuffer bits = RawBuffer.empty();
        for (int i = 0; !rows.isRange() && i < rows.count(); i++) {
            if (rows.get(i) == ArrowRows.NULL) {
                bits =
                        bits.size() == 0
                                ? RawBuffer.filled(allocator, (rows.count() + 7L) / Byte.SIZE, -1)
                                : bits;
                bits.clearBit(i);
            }
        }
        return bits;
    }

    /** Fills in the offsets. A NULL list may have elements in Arrow, and must have none here. */
    private static ArrowRows elements(FieldVector lists, ArrowRows rows, RawBuffer offsets) {
        int stored = lists.getChildrenFromFields().get(0).getValueCount();
        int[] starts = new int[rows.count()];
        for (int i = 0; i < starts.length; i++) {
            long start = rows.get(i) == ArrowRows.NULL ? 0 : offset(lists, rows.get(i));
            long end = rows.get(i) == ArrowRows.NULL ? 0 : offset(lists, rows.get(i) + 1);
            checkState(
                    0 <= start && start <= end && end <= stored,
                    "A list lies outside its elements");
            starts[i] = (int) start;
            offsets.putInt(i + 1L, Math.addExact(offsets.getInt(i), (int) (end - start)));
        }
        int[] elements = new int[offsets.getInt(starts.length)];
        for (int i = 0, at = 0; i < starts.length; i++) {
            for (int next = starts[i]; at < offsets.getInt(i + 1L); at++) {
                elements[at] = next++;
            }
        }
        return ArrowRows.of(elements);
    }

    private static long offset(FieldVector lists, int row) {
        ArrowType type = lists.getField().getType();
        if (type instanceof ArrowType.FixedSizeList fixed) {
            return (long) row * fixed.getListSize();
        }
        RawBuffer offsets = RawBuffer.borrow(lists.getOffsetBuffer());
        return type instanceof ArrowType.LargeList ? offsets.getLong(row) : offsets.getInt(row);
    }
}
