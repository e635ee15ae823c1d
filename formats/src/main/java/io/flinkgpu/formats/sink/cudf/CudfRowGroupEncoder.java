package io.flinkgpu.formats.sink.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import io.flinkgpu.formats.sink.encoding.ParquetLayout;
import io.flinkgpu.formats.sink.encoding.RowGroupEncoder;
import io.flinkgpu.formats.time.cudf.EncodedTimestamps;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Encodes row groups with cuDF. Times are written as plain integers, since the schema with their
 * units, and with the field ids, is that of the file that the row groups are appended to.
 */
@Internal
public final class CudfRowGroupEncoder implements RowGroupEncoder {
    private final CudfWriter writer;
    private final List<ParquetLayout.TimeForm> timeForms;

    private CudfRowGroupEncoder(Engine engine, ParquetLayout layout) {
        int[] all = IntStream.range(0, layout.rowType().getFieldCount()).toArray();
        this.writer = new CudfWriter(engine, layout.rowType(), all, false, layout.codec());
        this.timeForms = layout.timeForms();
    }

    public static RowGroupEncoder create(Engine engine, ParquetLayout layout) {
        return new CudfRowGroupEncoder(engine, layout);
    }

    @Override
    public RowGroups encode(Batch batch) {
        Iterator<ParquetLayout.TimeForm> forms = timeForms.iterator();
        return writer.write(batch, (leaf, type, work) -> convert(leaf, type, forms.next(), work));
    }

    private static ColumnView convert(
            ColumnView leaf, LogicalType type, ParquetLayout.TimeForm form, Workspace work) {
        if (!type.is(LogicalTypeFamily.TIMESTAMP)) {
            // The engine counts a time of day in milliseconds.
            return form == ParquetLayout.TimeForm.MILLIS
                    ? leaf
                    : work.apply(BinaryOp.MUL, work.cast(leaf, DType.INT64), 1000L);
        }
        return switch (form) {
            case MILLIS -> EncodedTimestamps.asTicks(leaf, 1_000_000, work);
            case MICROS -> EncodedTimestamps.asTicks(leaf, 1000, work);
            case NANOS -> EncodedTimestamps.asTicks(leaf, 1, work);
            case INT96 -> EncodedTimestamps.forParquet(leaf, true, work);
        };
    }
}
