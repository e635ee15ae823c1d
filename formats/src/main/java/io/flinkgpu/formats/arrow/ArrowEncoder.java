package io.flinkgpu.formats.arrow;

import io.flinkgpu.adapter.arrow.ArrowTypes;
import io.flinkgpu.adapter.arrow.ToArrow;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.sink.encoding.FileEncoder;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** Encodes a batch as an uncompressed Arrow IPC file. It works with either engine. */
@Internal
public final class ArrowEncoder implements FileEncoder {
    private static final int PIECE_BYTES = 1 << 20;

    /** Readers hold a whole record batch in memory, outside any budget. */
    private static final long RECORD_BATCH_BYTES = 16 << 20;

    private final Engine engine;
    private final SinkTable table;
    private final Schema schema;

    public ArrowEncoder(Engine engine, SinkTable table) {
        this.engine = engine;
        this.table = table;
        this.schema = ArrowTypes.schema(table.fileType());
    }

    /** Whether the table's files are Arrow's. */
    public static boolean writes(SinkTable table) {
        return ArrowFormatFactory.IDENTIFIER.equals(table.options().get(FactoryUtil.FORMAT));
    }

    @Override
    public Encoded encode(Batch batch) {
        int rows = batch.rowCount();
        int step =
                (int)
                        Math.max(
                                1,
                                Math.min(
                                        rows,
                                        RECORD_BATCH_BYTES
                                                * rows
                                                / Math.max(1, batch.hostByteSize())));
        try (Scope scope = new Scope()) {
            List<VectorSchemaRoot> recordBatches = new ArrayList<>();
            for (long from = 0; from < rows; from += step) {
                try (Batch piece =
                                step == rows
                                        ? batch.retain()
                                        : engine.slice(
                                                batch,
                                                (int) from,
                                                (int) Math.min(rows, from + step));
                        Batch host = engine.download(piece);
                        Batch stored = host.select(table.storedColumns())) {
                    checkNulls(host);
                    VectorSchemaRoot root =
                            scope.own(VectorSchemaRoot.create(schema, engine.hostAllocator()));
                    ToArrow.load(stored, root);
                    recordBatches.add(root);
                }
            }
            return new ArrowBytes(recordBatches, scope.transfer());
        }
    }

    private void checkNulls(Batch host) {
        List<RowType.RowField> fields = table.rowType().getFields();
        for (int i = 0; i < fields.size(); i++) {
            if (!fields.get(i).getType().isNullable()
                    && IntStream.range(0, host.rowCount())
                            .anyMatch(new ColumnReader(host.column(i))::isNull)) {
                throw new DeclinedException(
                        "the column " + fields.get(i).getName() + " is NOT NULL and has a NULL",
                        null);
            }
        }
    }

    private record ArrowBytes(List<VectorSchemaRoot> recordBatches, Scope owner)
            implements Encoded {
        @Override
        public void forEachPiece(Consumer<byte[]> output) {
            // The writer takes one root, through which the others' buffers pass.
            VectorSchemaRoot first = recordBatches.get(0);
            try (ArrowFileWriter writer =
                    new ArrowFileWriter(first, null, new PieceChannel(output))) {
                writer.writeBatch();
                for (VectorSchemaRoot next : recordBatches.subList(1, recordBatches.size())) {
                    try (ArrowRecordBatch buffers = new VectorUnloader(next).getRecordBatch()) {
                        new VectorLoader(first).load(buffers);
                    }
                    writer.writeBatch();
                }
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot write an Arrow file", e);
            }
        }

        @Override
        public void close() {
            owner.close();
        }
    }

    private record PieceChannel(Consumer<byte[]> output) implements WritableByteChannel {
        @Override
        public int write(ByteBuffer bytes) {
            byte[] piece = new byte[Math.min(bytes.remaining(), PIECE_BYTES)];
            if (piece.length > 0) {
                bytes.get(piece);
                output.accept(piece);
            }
            return piece.length;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
