package io.flinkgpu.e2e.kernel;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Makes arrays, maps and rows of the first {@link Input} that has each part's type. */
record NestedInput(Input.Kind kind, Random random) {
    /** Null bits fill words of 32, and Java sorts shorter arrays in another way. */
    private static final List<Integer> SIZES = List.of(0, 1, 1, 2, 3, 5, 32, 33, 70);

    Object next(LogicalType type) {
        List<LogicalType> parts = type.getChildren();
        return switch (type.getTypeRoot()) {
            case ROW -> GenericRowData.of(parts.stream().map(this::nextOrNull).toArray());
            case ARRAY ->
                    new GenericArrayData(
                            Stream.generate(() -> nextOrNull(parts.get(0)))
                                    .limit(size())
                                    .toArray());
            case MULTISET -> {
                Map<Object, Object> counts = new LinkedHashMap<>();
                for (int i = size(); i > 0; i--) {
                    counts.put(nextOrNull(parts.get(0)), random.nextInt(-1, 4));
                }
                yield new GenericMapData(counts);
            }
            case MAP -> {
                Map<Object, Object> map = new LinkedHashMap<>();
                for (int i = size(); i > 0; i--) {
                    map.put(
                            kind == Input.Kind.EDGE && random.nextInt(50) == 0
                                    ? null
                                    : next(parts.get(0)),
                            nextOrNull(parts.get(1)));
                }
                yield new GenericMapData(map);
            }
            default -> Input.holding(type.copy(true)).next(kind, random);
        };
    }

    private @Nullable Object nextOrNull(LogicalType type) {
        return type.isNullable() && random.nextInt(7) == 0 ? null : next(type);
    }

    private int size() {
        return SIZES.get(random.nextInt(SIZES.size()));
    }
}
