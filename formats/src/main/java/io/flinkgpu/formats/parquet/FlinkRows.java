package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.ConstantColumns;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.formats.parquet.vector.ParquetSplitReaderUtil;
import org.apache.flink.formats.parquet.vector.reader.ColumnReader;
import org.apache.flink.formats.parquet.vector.reader.FixedLenBytesColumnReader;
import org.apache.flink.table.data.columnar.vector.writable.WritableColumnVector;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.util.IOUtils;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** A row group that the column readers of Flink's Parquet format decode. */
final class FlinkRows implements ScanWork {
    /** Vectors live on the heap, outside the budgets, so they stay small. */
    private static final long MAX_VECTOR_BYTES = 16 << 20;

    private final StepContext context;
    private final RowGroup group;
    private final boolean utcTimestamps;
    private final PageDecompressor decompressor;
    private final List<ColumnReader<WritableColumnVector>> readers = new ArrayList<>();
    private final List<WritableColumnVector> vectors = new ArrayList<>();
    private final int vectorRows;
    private @Nullable ByteSource source;
    private long undecoded;

    /** The rows of the vectors that are not in a batch yet. */
    private int from;

    private int to;

    FlinkRows(
            StepContext context,
            RowGroup group,
            boolean utcTimestamps,
            PageDecompressor decompressor) {
        this.context = context;
        this.group = group;
        this.utcTimestamps = utcTimestamps;
        this.decompressor = decompressor;
        this.undecoded = group.rows();
        long bytes = Math.min(context.memory().targetBatchBytes(), MAX_VECTOR_BYTES);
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
        for (int rows = to - from; ; rows /= 2) {
            int count = rows;
            try {
                Batch batch = context.memory().retry(() -> toBatch(count));
                from += count;
                context.countHostEvaluated(count);
                return batch;
            } catch (BatchTooLargeException e) {
                if (count == 1) {
                    throw e;
                }
            }
        }
    }

    private void decode() {
        int rows = (int) Math.min(undecoded, vectorRows);
        List<StoredColumn> columns = group.file().stored();
        for (int i = 0; i < columns.size(); i++) {
            try {
                if (readers.size() == i) {
                    readers.add(openReader(i));
                    vectors.add(columns.get(i).newVector(vectorRows));
                }
                vectors.get(i).reset();
                readers.get(i).readToVector(rows, vectors.get(i));
            } catch (IOException | RuntimeException | LinkageError e) {
                // A LinkageError means that the library of the file's codec is missing.
                throw failure(i, e);
            }
        }
        undecoded -= rows;
        from = 0;
        to = rows;
    }

    @SuppressWarnings("unchecked")
    private ColumnReader<WritableColumnVector> openReader(int index) throws IOException {
        if (source == null) {
            source = ByteSource.open(group.file().source());
        }
        StoredColumn column = group.file().stored().get(index);
        ChunkPages pages = ChunkPages.of(source, group, group.chunks().get(index), decompressor);
        if (WiderReading.coversChunk(column, group.chunks().get(index))) {
            return new LibraryColumnReader(column, pages, utcTimestamps);
        }
        if (column.type() instanceof DecimalType decimal
                && column.leaf().getPrimitiveType().getPrimitiveTypeName()
                        == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                && ExactDecoding.typeFallbackReason(column).isEmpty()) {
            return new FixedLenBytesColumnReader<>(column.leaf(), pages, decimal.getPrecision()) {
                /** A vector of integers cannot look its values up in a dictionary of bytes. */
                @Override
                protected boolean supportLazyDecode() {
                    return false;
                }
            };
        }
        return ParquetSplitReaderUtil.createColumnReader(
                utcTimestamps,
                column.type(),
                column.field(),
                List.of(column.leaf()),
                pages,
                null,
                0);
    }

    private Batch toBatch(int rows) {
        Engine engine = context.engine();
        try (Batch host = Batch.build(vectors.size(), rows, index -> copy(index, rows));
                Batch stored = engine.upload(host)) {
            return new ConstantColumns().add(group.file().constants(), rows).around(stored, engine);
        }
    }

    private HostColumn copy(int index, int rows) {
        try {
            return VectorCopy.of(
                    vectors.get(index),
                    group.file().stored().get(index).type(),
                    from,
                    rows,
                    context.engine().hostAllocator());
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
                        + group.chunks().get(column).getCodec()
                        + "; the data is corrupt, or must be written again in a form that Flink reads",
                cause);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(source);
        source = null;
    }
}
