package io.flinkgpu.planner.plan.property;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Says which parts of a value a query reads, such as some fields of a row, so that a scan can leave
 * out the rest.
 *
 * @param parts under {@link Extent#PARTS}, by their position among the children of its type: a
 *     row's fields, an array's element, or a map's key and value
 */
@Internal
public record Usage(Extent extent, Map<Integer, Usage> parts) {
    public static final Usage NONE = new Usage(Extent.NONE, Map.of());

    /** Whether the value is NULL, and how many elements it has. */
    public static final Usage SHAPE = new Usage(Extent.PARTS, Map.of());

    public static final Usage WHOLE = new Usage(Extent.WHOLE, Map.of());

    /** From the least to the most. */
    public enum Extent {
        NONE,
        /** Its shape, and the listed parts. */
        PARTS,
        WHOLE
    }

    /** That of a value of which one part is looked at. */
    public static Usage ofPart(int position, Usage part) {
        return part.isNone() ? SHAPE : new Usage(Extent.PARTS, Map.of(position, part));
    }

    /** That of a row of which these columns are looked at entirely. */
    public static Usage ofColumns(int[] columns) {
        return Arrays.stream(columns)
                .mapToObj(column -> ofPart(column, WHOLE))
                .reduce(SHAPE, Usage::and);
    }

    /** That of some neighbouring columns of this row, counted from the first of them. */
    public Usage columns(int first, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> ofPart(i, part(first + i)))
                .reduce(SHAPE, Usage::and);
    }

    /** That of the row from which this one's columns are copied. */
    public Usage beforeCopying(int[] sources) {
        return IntStream.range(0, sources.length)
                .mapToObj(i -> ofPart(sources[i], part(i)))
                .reduce(SHAPE, Usage::and);
    }

    public boolean isNone() {
        return extent == Extent.NONE;
    }

    public Usage part(int position) {
        return extent == Extent.WHOLE ? WHOLE : parts.getOrDefault(position, NONE);
    }

    /** What either of the two looks at. */
    public Usage and(Usage other) {
        if (extent != Extent.PARTS || other.extent != Extent.PARTS) {
            return extent.compareTo(other.extent) > 0 ? this : other;
        }
        Map<Integer, Usage> both = new HashMap<>(parts);
        other.parts.forEach((position, part) -> both.merge(position, part, Usage::and));
        return new Usage(Extent.PARTS, both);
    }

    /**
     * The type without the fields that are not looked at. A file shows a row's shape only in its
     * fields, so a row without used ones keeps the one that is likely the cheapest to read.
     */
    public LogicalType prune(LogicalType type) {
        if (extent == Extent.WHOLE) {
            return type;
        }
        if (type instanceof ArrayType array) {
            return new ArrayType(type.isNullable(), part(0).prune(array.getElementType()));
        }
        if (type instanceof MapType map) {
            return new MapType(
                    type.isNullable(), map.getKeyType(), part(1).prune(map.getValueType()));
        }
        if (!(type instanceof RowType row)) {
            return type;
        }
        Stream<Integer> all = IntStream.range(0, row.getFieldCount()).boxed();
        Stream<Integer> kept =
                parts.isEmpty()
                        ? all.min(Comparator.comparingInt(i -> cost(row.getTypeAt(i)))).stream()
                        : all.filter(parts::containsKey);
        return new RowType(
                type.isNullable(),
                kept.map(
                                i ->
                                        new RowType.RowField(
                                                row.getFieldNames().get(i),
                                                part(i).prune(row.getTypeAt(i))))
                        .toList());
    }

    private static int cost(LogicalType type) {
        return switch (PhysicalType.of(type)) {
            case LIST, STRUCT -> 2;
            case BYTES -> 1;
            default -> 0;
        };
    }
}
