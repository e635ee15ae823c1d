package io.flinkgpu.runtime.testing;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchRow;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.utils.TypeConversions;

/**
 * Batches from and to lists of Flink's external Java values: Integer, String, BigDecimal,
 * LocalDate, LocalDateTime, Instant, Duration, Period, byte arrays and so on, with null for NULL.
 */
public final class TestBatches {
    private TestBatches() {}

    /** A batch in the engine's memory, which the caller closes. */
    public static Batch of(Engine engine, List<LogicalType> types, List<List<Object>> rows) {
        try (Batch host = onHost(engine.hostAllocator(), types, rows)) {
            return engine.upload(host);
        }
    }

    /** The rows of a batch in the engine's memory, which is borrowed. */
    public static List<List<Object>> rows(Engine engine, Batch batch) {
        try (Batch host = engine.download(batch)) {
            return hostRows(host);
        }
    }

    /** A batch of host columns, which the caller closes. */
    public static Batch onHost(
            BufferAllocator allocator, List<LogicalType> types, List<List<Object>> rows) {
        try (BatchWriter writer = new BatchWriter(types, allocator, rows.size())) {
            rows.stream().map(toFlink(types)).forEach(writer::write);
            return writer.take();
        }
    }

    /** The rows of a batch of host columns, which is borrowed. */
    public static List<List<Object>> hostRows(Batch hostBatch) {
        Function<RowData, List<Object>> convert = fromFlink(hostBatch.types());
        BatchRow row = new BatchRow(hostBatch);
        List<List<Object>> rows = new ArrayList<>();
        for (int i = 0; i < hostBatch.rowCount(); i++) {
            row.moveTo(i);
            rows.add(convert.apply(row));
        }
        return rows;
    }

    /** Turns external values into one of Flink's internal rows. */
    public static Function<List<Object>, RowData> toFlink(List<LogicalType> types) {
        List<DataStructureConverter<Object, Object>> converters = converters(types);
        return values -> {
            checkArgument(values.size() == types.size(), "%s is no row of %s", values, types);
            GenericRowData row = new GenericRowData(types.size());
            for (int i = 0; i < types.size(); i++) {
                row.setField(i, converters.get(i).toInternalOrNull(values.get(i)));
            }
            return row;
        };
    }

    /** Turns one of Flink's internal rows into external values. */
    public static Function<RowData, List<Object>> fromFlink(List<LogicalType> types) {
        List<DataStructureConverter<Object, Object>> converters = converters(types);
        List<RowData.FieldGetter> getters =
                IntStream.range(0, types.size())
                        .mapToObj(i -> RowData.createFieldGetter(types.get(i).copy(true), i))
                        .toList();
        return row -> {
            List<Object> values = new ArrayList<>(types.size());
            for (int i = 0; i < types.size(); i++) {
                values.add(converters.get(i).toExternalOrNull(getters.get(i).getFieldOrNull(row)));
            }
            return values;
        };
    }

    private static List<DataStructureConverter<Object, Object>> converters(
            List<LogicalType> types) {
        List<DataStructureConverter<Object, Object>> converters =
                types.stream()
                        .map(TypeConversions::fromLogicalToDataType)
                        .map(DataStructureConverters::getConverter)
                        .toList();
        converters.forEach(converter -> converter.open(TestBatches.class.getClassLoader()));
        return converters;
    }
}
