package io.flinkgpu.formats.sink;

import io.flinkgpu.formats.sink.cudf.CudfFileEncoder;
import io.flinkgpu.formats.sink.encoding.FileEncoder;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.types.logical.RowType;

/** Runs an encoder without a sink around it. */
public final class EncodedFiles {
    private EncodedFiles() {}

    /** cuDF's file of a borrowed batch. */
    static byte[] encode(Engine engine, Configuration options, RowType type, Batch batch) {
        return encode(table -> CudfFileEncoder.create(engine, table), options, type, batch);
    }

    public static byte[] encode(
            Function<SinkTable, FileEncoder> encoder,
            Configuration options,
            RowType type,
            Batch batch) {
        SinkTable table =
                new SinkTable(
                        ObjectIdentifier.of("c", "d", "t"),
                        options,
                        type,
                        List.of(),
                        Map.of(),
                        false);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (FileEncoder.Encoded file = encoder.apply(table).encode(batch)) {
            file.forEachPiece(bytes::writeBytes);
        }
        return bytes.toByteArray();
    }
}
