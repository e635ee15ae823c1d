package io.flinkgpu.runtime.testing;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Seeded nested types, and rows of them in Flink's internal form, with NULL and empty values at
 * every level. Leaves come from small pools, so that equal values are common.
 */
public final class RandomNested {
    /** Without TIMESTAMP(3), whose samples have finer digits than Flink keeps in a nested value. */
    public static final List<SampleType> LEAVES =
            Arrays.stream(SampleType.values())
                    .filter(sample -> sample != SampleType.TIMESTAMP_3)
                    .toList();

    private static final int POOL_ROWS = 12;

    private final Random random;
    private final List<SampleType> leaves;
    private final boolean withMaps;
    private final Map<LogicalType, List<Object>> pools = new HashMap<>();

    public RandomNested(long seed) {
        this(seed, LEAVES, true);
    }

    /**
     * @param withMaps whether types may have maps and multisets, which have no order
     */
    public RandomNested(long seed, List<SampleType> leaves, boolean withMaps) {
        this.random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
        this.leaves = leaves;
        this.withMaps = withMaps;
        for (SampleType leaf : leaves) {
            List<LogicalType> types = List.of(leaf.type());
            RowData.FieldGetter getter = RowData.createFieldGetter(leaf.type(), 0);
            pools.put(
                    leaf.type(),
                    SampleType.toExternal(
                                    types,
                                    SampleType.rows(List.of(leaf), seed, POOL_ROWS, POOL_ROWS, 0))
                            .stream()
                            .map(TestBatches.toFlink(types))
                            .map(getter::getFieldOrNull)
                            .toList());
        }
    }

    /** Nested types of up to three levels. */
    public List<LogicalType> types(int count) {
        return Stream.generate(() -> nested(3)).limit(count).toList();
    }

    public List<RowData> rows(List<LogicalType> types, int count) {
        return Stream.generate(() -> row(types)).limit(count).toList();
    }

    private LogicalType nested(int depth) {
        return switch (random.nextInt(withMaps ? 7 : 4)) {
            case 0, 1 -> new ArrayType(child(depth));
            case 2, 3 ->
                    RowType.of(
                            Stream.generate(() -> child(depth))
                                    .limit(random.nextInt(1, 4))
                                    .toArray(LogicalType[]::new));
            case 4, 5 -> new MapType(leaf(), child(depth));
            default -> new MultisetType(leaf());
        };
    }

    private LogicalType child(int depth) {
        return depth > 1 && random.nextBoolean() ? nested(depth - 1) : leaf();
    }

    private LogicalType leaf() {
        return leaves.get(random.nextInt(leaves.size())).type();
    }

    private RowData row(List<LogicalType> types) {
        return GenericRowData.of(types.stream().map(this::valueOrNull).toArray());
    }

    private Object valueOrNull(LogicalType type) {
        return random.nextInt(6) == 0 ? null : value(type);
    }

    private Object value(LogicalType type) {
        List<LogicalType> children = type.getChildren();
        return switch (type.getTypeRoot()) {
            case ROW -> row(children);
            case ARRAY ->
                    new GenericArrayData(
                            Stream.generate(() -> valueOrNull(children.get(0)))
                                    .limit(random.nextInt(4))
                                    .toArray());
            case MAP -> map(children.get(0), () -> valueOrNull(children.get(1)));
            case MULTISET -> map(children.get(0), () -> random.nextInt(1, 4));
            default -> pools.get(type).get(random.nextInt(POOL_ROWS));
        };
    }

    private MapData map(LogicalType keyType, Supplier<Object> values) {
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int left = random.nextInt(4); left > 0; left--) {
            entries.put(value(keyType), values.get());
        }
        return new GenericMapData(entries);
    }

    /** A batch in the engine's memory, which the caller closes. */
    public static Batch batch(Engine engine, List<LogicalType> types, List<RowData> rows) {
        try (BatchWriter writer = new BatchWriter(types, engine.hostAllocator())) {
            rows.forEach(writer::write);
            try (Batch host = writer.take()) {
                return engine.upload(host);
            }
        }
    }

    /** The rows of a borrowed batch in the engine's memory, as {@link #plain} gives them. */
    public static List<List<Object>> plainRows(Engine engine, Batch batch) {
        try (Batch host = engine.download(batch)) {
            BatchRow row = new BatchRow(host);
            List<List<Object>> rows = new ArrayList<>();
            for (int i = 0; i < host.rowCount(); i++) {
                row.moveTo(i);
                rows.add(plain(host.types(), row));
            }
            return rows;
        }
    }

    public static List<List<Object>> plainRows(List<LogicalType> types, List<RowData> rows) {
        return rows.stream().map(row -> plain(types, row)).toList();
    }

    /**
     * A row as values that have equality. Rows and arrays are lists, and a map is its list of keys
     * and its list of values.
     */
    public static List<Object> plain(List<LogicalType> types, RowData row) {
        return IntStream.range(0, types.size())
                .mapToObj(
                        i ->
                                plain(
                                        types.get(i),
                                        RowData.createFieldGetter(types.get(i).copy(true), i)
                                                .getFieldOrNull(row)))
                .toList();
    }

    private static Object plain(LogicalType type, Object value) {
        List<LogicalType> children = PhysicalType.childTypes(type);
        if (value instanceof RowData row) {
            return plain(children, row);
        }
        if (value instanceof ArrayData array) {
            return plainElements(children.get(0), array);
        }
        if (value instanceof MapData map) {
            List<LogicalType> entry = children.get(0).getChildren();
            return List.of(
                    plainElements(entry.get(0), map.keyArray()),
                    plainElements(entry.get(1), map.valueArray()));
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
    }

    private static List<Object> plainElements(LogicalType type, ArrayData array) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        return IntStream.range(0, array.size())
                .mapToObj(i -> plain(type, getter.getElementOrNull(array, i)))
                .toList();
    }
}
