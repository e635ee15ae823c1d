package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.runtime.batch.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.io.FileInputFormat;
import org.apache.flink.api.common.io.InputStreamFSInputWrapper;
import org.apache.flink.api.common.io.compression.InflaterInputStreamFactory;
import org.apache.flink.connector.file.src.compression.StandardDeCompressors;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Opens a compressed text file with the decompressor that Flink would choose from the file's name.
 */
@Internal
public final class CompressedFile implements AutoCloseable {
    private final DataFile file;
    private final InflaterInputStreamFactory<?> decompressor;
    private @Nullable InputStreamFSInputWrapper secondPass;

    private CompressedFile(DataFile file, InflaterInputStreamFactory<?> decompressor) {
        this.file = file;
        this.decompressor = decompressor;
    }

    /** Flink's two text formats each have their own list of endings, and their own test. */
    public static Optional<CompressedFile> of(DataFile file, TextFormat format) {
        InflaterInputStreamFactory<?> decompressor =
                format instanceof TextFormat.Csv
                        ? StandardDeCompressors.getDecompressorForFileName(file.path().getPath())
                        : LineFiles.decompressor(file.path().getName());
        return Optional.ofNullable(decompressor).map(found -> new CompressedFile(file, found));
    }

    DataFile file() {
        return file;
    }

    /** Opens all the text. The caller closes it. */
    InputStream expand() throws IOException {
        try (Scope scope = new Scope()) {
            InputStream text =
                    decompressor.create(scope.own(new PlainFileText(file).open(0, file.length())));
            scope.transfer();
            return text;
        }
    }

    /**
     * The text from a position on, for a row that ends beyond what is in memory. Nothing is
     * expanded until it is read. The streams share one pass over the file, so that the time stays
     * linear however many such rows there are. Each is valid until the next is read.
     */
    InputStream expandAgain(long from) {
        return new InputStream() {
            private long position = from;

            @Override
            public int read() throws IOException {
                return secondPassAt(position++).read();
            }

            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                int count = secondPassAt(position).read(target, offset, length);
                position += Math.max(0, count);
                return count;
            }
        };
    }

    private InputStream secondPassAt(long position) throws IOException {
        if (secondPass == null || secondPass.getPos() > position) {
            close();
            secondPass = new InputStreamFSInputWrapper(expand());
        }
        // Flink's own seek never ends if the file has become shorter.
        byte[] skipped = new byte[(int) Math.min(1 << 16, position - secondPass.getPos())];
        for (long left = position - secondPass.getPos(); left > 0; left -= skipped.length) {
            IOUtils.readFully(secondPass, skipped, 0, (int) Math.min(left, skipped.length));
        }
        return secondPass;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(secondPass);
        secondPass = null;
    }

    /** Flink shows the decompressors of its reader for lines only to subclasses. */
    private abstract static class LineFiles extends FileInputFormat<Void> {
        private static final long serialVersionUID = 1L;

        static @Nullable InflaterInputStreamFactory<?> decompressor(String name) {
            String ending = extractFileExtension(name);
            return ending == null ? null : getInflaterInputStreamFactory(ending);
        }
    }
}
