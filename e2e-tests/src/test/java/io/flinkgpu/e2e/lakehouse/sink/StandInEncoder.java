package io.flinkgpu.e2e.lakehouse.sink;

import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.sink.encoding.RowGroupEncoder;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.testing.TestBatches;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;

/**
 * Takes cuDF's place where there is no GPU. It encodes with the table's library and then, as cuDF
 * does, leaves out the bounds of doubles that include NaN or -0.0.
 */
record StandInEncoder(Library library, RowType type, Engine engine, Path scratch)
        implements RowGroupEncoder {
    private static final int TAIL_BYTES = 8;

    @Override
    public RowGroups encode(Batch batch) {
        List<RowData> rows =
                TestBatches.rows(engine, batch).stream()
                        .map(TestBatches.toFlink(type.getChildren()))
                        .toList();
        for (int i = 0; i < type.getFieldCount(); i++) {
            int column = i;
            if (!type.getTypeAt(i).isNullable()
                    && rows.stream().anyMatch(row -> row.isNullAt(column))) {
                throw new DeclinedException("a column is NOT NULL and has a NULL", null);
            }
        }
        try {
            library.encode(type, rows, scratch);
            List<ByteBuffer> file = withoutOddBounds(Files.readAllBytes(scratch), rows);
            Files.delete(scratch);
            return new RowGroups() {
                @Override
                public List<ByteBuffer> file() {
                    return file;
                }

                @Override
                public void close() {}
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<ByteBuffer> withoutOddBounds(byte[] file, List<RowData> rows) throws IOException {
        int length =
                ByteBuffer.wrap(file)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getInt(file.length - TAIL_BYTES);
        int start = file.length - TAIL_BYTES - length;
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(file, start, length));
        footer.getRow_groups().stream()
                .flatMap(group -> group.getColumns().stream())
                .map(ColumnChunk::getMeta_data)
                .filter(
                        chunk ->
                                hasOddDouble(
                                        type.getFieldIndex(chunk.getPath_in_schema().get(0)), rows))
                .forEach(
                        chunk ->
                                chunk.setStatistics(
                                        new Statistics()
                                                .setNull_count(
                                                        chunk.getStatistics().getNull_count())));
        return List.of(
                ByteBuffer.wrap(file, 0, start), ByteBuffer.wrap(ParquetFooters.write(footer)));
    }

    private boolean hasOddDouble(int column, List<RowData> rows) {
        return column >= 0
                && type.getTypeAt(column).is(LogicalTypeRoot.DOUBLE)
                && rows.stream()
                        .filter(row -> !row.isNullAt(column))
                        .map(row -> row.getDouble(column))
                        .anyMatch(Set.of(Double.NaN, -0.0)::contains);
    }
}
