package io.flinkgpu.formats.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.TestBuffers;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.text.load.TextDecoder;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.testing.RandomNested;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Stands in for cuDF. It knows only the plainest spellings, and fails a test on any other. */
final class PlainDecoder implements TextDecoder {
    private final TextScan scan;
    private final Engine engine;
    private final TestBuffers buffers;
    private final int mostRows;

    /**
     * @param mostRows it declines more than these at a time
     */
    PlainDecoder(TextScan scan, Engine engine, TestBuffers buffers, int mostRows) {
        this.scan = scan;
        this.engine = engine;
        this.buffers = buffers;
        this.mostRows = mostRows;
    }

    @Override
    public HostBuffer allocate(long bytes) {
        return buffers.allocate(bytes);
    }

    @Override
    public Batch decode(List<Extent> text, List<LogicalType> types, int rows) {
        TextFormat.Csv csv = (TextFormat.Csv) scan.format();
        String all = new String(TestBuffers.join(text, new byte[0]), StandardCharsets.UTF_8);
        Matcher cell =
                Pattern.compile(
                                "\\G(?:Q((?:[^Q]++|QQ)*+)Q|([^DQ\r\n]*+))(?:(D)|\r?\n)"
                                        .replace("Q", String.valueOf(csv.quote()))
                                        .replace("D", String.valueOf(csv.delimiter())))
                        .matcher(all);
        List<List<Object>> cells = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            Map<String, String> named = nextRow(csv, cell);
            cells.add(
                    scan.stock().stored().stream()
                            .<Object>map(column -> named.get(column.name()))
                            .toList());
        }
        assertThat(cell.end()).as("the end of the last row").isEqualTo(all.length());
        return toBatch(cells.stream().map(row -> convertRow(row, types)).toList(), types);
    }

    private Map<String, String> nextRow(TextFormat.Csv csv, Matcher cell) {
        String quote = String.valueOf(csv.quote());
        RowType type = scan.stock().fileType();
        Map<String, String> cells = new HashMap<>();
        for (RowType.RowField field : type.getFields()) {
            if (!cell.find()
                    || (cell.group(3) == null && cells.size() + 1 < type.getFieldCount())) {
                throw new AssertionError("A row is not plain after " + cells);
            }
            String text =
                    cell.group(1) == null
                            ? cell.group(2)
                            : cell.group(1).replace(quote + quote, quote);
            cells.put(
                    field.getName(),
                    text.equals(csv.nullLiteral())
                                    || (text.isEmpty() && csv.readsEmptyAsNull(field.getType()))
                            ? null
                            : text);
        }
        // A delimiter may follow the last cell.
        if (cell.group(3) != null) {
            assertThat(cell.find() && cell.group().isBlank()).as("the end of " + cells).isTrue();
        }
        return cells;
    }

    @Override
    public Batch convert(Batch cells, List<LogicalType> types) {
        List<RowData> rows = new ArrayList<>();
        try (Batch host = engine.download(cells)) {
            BatchRow row = new BatchRow(host);
            for (int i = 0; i < host.rowCount(); i++) {
                row.moveTo(i);
                rows.add(convertRow(RandomNested.plain(host.types(), row), types));
            }
        }
        return toBatch(rows, types);
    }

    private Batch toBatch(List<RowData> rows, List<LogicalType> types) {
        if (rows.size() > mostRows) {
            throw new DeclinedException("the test says so", null);
        }
        return RandomNested.batch(engine, types, rows);
    }

    private static RowData convertRow(List<?> cells, List<LogicalType> types) {
        return GenericRowData.of(
                IntStream.range(0, types.size())
                        .mapToObj(i -> convertCell(cells.get(i), types.get(i)))
                        .toArray());
    }

    /** A map's cell is a list of its entries. */
    private static Object convertCell(Object cell, LogicalType type) {
        if (!(cell instanceof List<?> parts)) {
            return cell == null
                    ? null
                    : DataStructureConverters.getConverter(DataTypes.of(type))
                            .toInternal(value(cell.toString(), type));
        }
        List<LogicalType> children = PhysicalType.childTypes(type);
        if (type instanceof RowType) {
            return convertRow(parts, children);
        }
        List<Object> elements =
                parts.stream().map(part -> convertCell(part, children.get(0))).toList();
        if (type instanceof ArrayType) {
            return new GenericArrayData(elements.toArray());
        }
        Map<Object, Object> entries = new LinkedHashMap<>();
        elements.stream()
                .map(GenericRowData.class::cast)
                .forEach(entry -> entries.put(entry.getField(0), entry.getField(1)));
        return new GenericMapData(entries);
    }

    private static Object value(String text, LogicalType type) {
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> text.length() == "true".length();
            case TINYINT -> Byte.valueOf(text);
            case SMALLINT -> Short.valueOf(text);
            case INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DECIMAL -> new BigDecimal(text).setScale(((DecimalType) type).getScale());
            case DATE -> LocalDate.parse(text);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> LocalDateTime.parse(text.replace(' ', 'T'));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Instant.parse(text.replace(' ', 'T'));
            default -> text;
        };
    }
}
