package io.flinkgpu.lakehouse.sink;

import io.flinkgpu.formats.parquet.write.ParquetRewriter;
import io.flinkgpu.formats.sink.encoding.ParquetLayout;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Appends encoded row groups to a data file, and ends the file near the table's target size. */
final class RollingWriter implements AutoCloseable {
    /** The share of the target size at which a file is full. */
    private static final double FULL = 0.95;

    private static final int BUFFER_BYTES = 1 << 20;

    private final TaskFiles<?> files;
    private final ParquetLayout layout;
    private final long targetBytes;
    private @Nullable OpenFile open;
    private long batchBytes;
    private long encodedBytes;

    private record OpenFile(TaskFiles.NewFile file, OutputStream stream, ParquetRewriter parquet) {}

    RollingWriter(TaskFiles<?> files, ParquetLayout layout, long targetBytes) {
        this.files = files;
        this.layout = layout;
        this.targetBytes = targetBytes;
    }

    /** How many bytes of a batch would fill the file, if they shrink as those before them did. */
    double room() {
        long left = targetBytes - (open == null ? 0 : open.parquet().size());
        return encodedBytes == 0 ? left : (double) left * batchBytes / encodedBytes;
    }

    /**
     * @param partition the same as that of the last call, unless the file has been ended since
     * @param encoded a whole Parquet file
     * @param bytesInBatch what its rows took before they were encoded
     */
    void append(int partition, List<ByteBuffer> encoded, long bytesInBatch) throws IOException {
        if (open == null) {
            TaskFiles.NewFile file = files.create(partition);
            OutputStream stream = new BufferedOutputStream(file.stream(), BUFFER_BYTES);
            open = new OpenFile(file, stream, layout.newFile(stream));
        }
        long before = open.parquet().size();
        open.parquet().append(encoded);
        batchBytes += bytesInBatch;
        encodedBytes += open.parquet().size() - before;
        if (open.parquet().size() >= FULL * targetBytes) {
            endFile();
        }
    }

    void endFile() throws IOException {
        if (open != null) {
            byte[] footer = open.parquet().finish();
            open.stream().close();
            open.file().complete(open.parquet().size(), footer);
            open = null;
        }
    }

    /** Only a failed attempt leaves a file open, and that file is deleted. */
    @Override
    public void close() {
        if (open != null) {
            IOUtils.closeQuietly(open.stream());
        }
    }
}
