package io.flinkgpu.runtime.step;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import io.flinkgpu.runtime.engine.Engine;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.IntType;

/** Moves row numbers between the heap and an engine. Call both inside a retry. */
@Internal
public final class RowNumbers {
    private RowNumbers() {}

    /** An INT column, which the caller closes. */
    public static Column upload(Engine engine, int[] numbers) {
        try (BatchWriter writer =
                new BatchWriter(List.of(new IntType()), engine.hostAllocator(), numbers.length)) {
            Arrays.stream(numbers).forEach(number -> writer.write(GenericRowData.of(number)));
            try (Batch onHost = writer.take();
                    Batch uploaded = engine.upload(onHost)) {
                return uploaded.column(0).retain();
            }
        }
    }

    /** The values of a borrowed column of integers without NULLs. */
    public static long[] download(Engine engine, Column column) {
        try (Batch numbers = Batch.of(column.retain());
                Batch onHost = engine.download(numbers)) {
            return IntStream.range(0, column.rowCount())
                    .mapToLong(new ColumnReader(onHost.column(0))::low)
                    .toArray();
        }
    }
}
