package io.flinkgpu.formats.sink;

import io.flinkgpu.formats.sink.cudf.CudfFileEncoder;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.types.logical.RowType;

/** Runs cuDF's encoder without a sink around it. */
final class EncodedFiles {
    private EncodedFiles() {}

    /** The file of a borrowed batch. */
    static byte[] encode(Engine engine, Configuration options, RowType type, Batch batch) {
        SinkTable table =
                new SinkTable(
                        ObjectIdentifier.of("c", "d", "t"),
                        options,
                        type,
                        List.of(),
                        Map.of(),
                        false);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (FileEncoder.Encoded file = CudfFileEncoder.create(engine, table).encode(batch)) {
            file.forEachPiece(bytes::writeBytes);
        }
        return bytes.toByteArray();
    }
}
