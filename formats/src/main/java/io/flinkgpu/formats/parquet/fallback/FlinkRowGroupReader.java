package io.flinkgpu.formats.parquet.fallback;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.parquet.metadata.StoredColumn;
import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import io.flinkgpu.formats.parquet.page.ChunkPageReader;
import io.flinkgpu.formats.parquet.page.PageDecompressor;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.storage.Storage;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.IOUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a row group on the CPU with the column readers of Flink's Parquet format, and uploads the
 * rows in batches.
 */
@Internal
public final class FlinkRowGroupReader implements BatchReader {
    /** Vectors live on the heap, outside the budgets, so they stay small. */
    private static final long MAX_VECTOR_BYTES = 16 << 20;

    /** Flink's reader of nested columns makes an object of each value. */
    private static final long MAX_NESTED_VECTOR_BYTES = 2 << 20;

    private final StepContext context;
    private final RowGroup group;
    private final boolean utcTimestamps;
    private final PageDecompressor decompressor;
    private final List<ColumnDecoder> decoders = new ArrayList<>();
    private final int vectorRows;
    private @Nullable ByteSource source;
    private long undecoded;

    /** The rows of the vectors that are not in a batch yet. */
    private int from;

    private int to;

    public FlinkRowGroupReader(
            StepContext context,
            RowGroup group,
            boolean utcTimestamps,
            PageDecompressor decompressor) {
        this.context = context;
        this.group = group;
        this.utcTimestamps = utcTimestamps;
        this.decompressor = decompressor;
        this.undecoded = group.rows();
        boolean nested = group.file().leaves().stream().anyMatch(StoredLeaf::nested);
        long bytes =
                Math.min(
                        context.memory().targetBatchBytes(),
                        nested ? MAX_NESTED_VECTOR_BYTES : MAX_VECTOR_BYTES);
        long mostRows = Math.max(1, bytes / Math.max(Long.BYTES, group.rowBytes()));
        long rounds = (undecoded - 1) / mostRows + 1;
        this.vectorRows = (int) ((undecoded - 1) / rounds + 1);
    }

    @Override
    public @Nullable Batch next() {
        if (from == to) {
            if (undecoded == 0) {
                return null;
            }
            context.memory().releasePermit();
            decode();
        }
        Batch batch = BatchReader.largestThatFits(context.memory(), to - from, this::toBatch);
        from += batch.rowCount();
        context.countHostEvaluated(batch.rowCount());
        return batch;
    }

    private void decode() {
        int rows = (int) Math.min(undecoded, vectorRows);
        for (int i = 0; i < group.file().stored().size(); i++) {
            try {
                if (decoders.size() == i) {
                    decoders.add(open(i));
                }
                decoders.get(i).decode(rows);
            } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
                // A LinkageError means that the library of the file's codec is missing.
                // Parquet's decoders allocate what a damaged count in a page asks for, which can
                // pass any heap.
                throw failure(i, e);
            }
        }
        undecoded -= rows;
        from = 0;
        to = rows;
    }

    private ColumnDecoder open(int index) throws IOException {
        if (source == null) {
            source = Storage.open(group.file().source());
        }
        StoredColumn column = group.file().stored().get(index);
        List<ColumnChunkMetaData> chunks = group.chunksOf(index);
        if (column.nesting() == null) {
            ChunkPageReader pages = ChunkPageReader.of(source, group, chunks.get(0), decompressor);
            return new FlatColumnDecoder(
                    column.leaves().get(0), chunks.get(0), pages, utcTimestamps, vectorRows);
        }
        Map<ColumnDescriptor, ChunkPageReader> pages = new HashMap<>();
        for (int i = 0; i < chunks.size(); i++) {
            pages.put(
                    column.leaves().get(i).descriptor(),
                    ChunkPageReader.of(source, group, chunks.get(i), decompressor));
        }
        return new NestedColumnDecoder(column, pages, utcTimestamps);
    }

    private Batch toBatch(int rows) {
        Engine engine = context.engine();
        try (Batch host = Batch.build(decoders.size(), rows, index -> copy(index, rows));
                Batch stored = engine.upload(host)) {
            return new ConstantColumns().add(group.file().constants(), rows).addTo(stored, engine);
        }
    }

    private HostColumn copy(int index, int rows) {
        try {
            return decoders.get(index).copy(from, rows, context.engine().hostAllocator());
        } catch (RuntimeException e) {
            // Vectors look values up in their dictionary only now.
            throw context.engine().isOutOfMemory(e) ? e : failure(index, e);
        }
    }

    private FileReadException failure(int column, Throwable cause) {
        return new FileReadException(
                group.file().source().path(),
                "decoding fails on the column "
                        + group.file().stored().get(column).name()
                        + " of row group "
                        + group.index()
                        + ", which has the codec "
                        + group.chunksOf(column).get(0).getCodec()
                        + "; the data is corrupt, or must be written again in a form that Flink reads",
                cause);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(source);
        source = null;
    }
}
