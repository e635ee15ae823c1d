package io.flinkgpu.formats.parquet.metadata;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.storage.FileCache;
import io.flinkgpu.formats.storage.FileVersion;
import io.flinkgpu.formats.storage.Storage;
import io.flinkgpu.runtime.service.Services;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** Reads Parquet footers, and keeps recent ones. */
@Internal
public final class ParquetFooters {
    public static final String MAGIC = "PAR1";
    private static final String ENCRYPTED_MAGIC = "PARE";
    public static final int TAIL_BYTES = Integer.BYTES + MAGIC.length();
    private static final int READ_BYTES = 1 << 20;

    /** The first read takes this much, which often holds the whole footer. */
    private static final int LOCAL_GUESS_BYTES = 4 << 10;

    private static final int REMOTE_GUESS_BYTES = 64 << 10;

    /** About how much heap a byte of a footer takes once parsed, and how much an empty one does. */
    private static final int HEAP_PER_BYTE = 8;

    private static final int HEAP_PER_FOOTER = 2 << 10;

    private static final class Cache {
        final FileCache<Footer> entries =
                new FileCache<>(
                        ParquetFooters::load,
                        Footer::heapBytes,
                        Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16),
                        Clock.systemUTC());
    }

    private ParquetFooters() {}

    /**
     * The footer of a file. It is shared, and must not be changed.
     *
     * @throws FileReadException if the file is missing, truncated or not Parquet
     */
    public static ParquetMetadata read(DataFile file) {
        return cache().get(file).metadata();
    }

    /** Like {@link #read} for each file, in parallel. */
    public static List<ParquetMetadata> readAll(List<DataFile> files) {
        return cache().getAll(files).stream().map(Footer::metadata).toList();
    }

    /** The version of a file whose footer has just been {@link #read}, if anything proves it. */
    public static Optional<FileVersion> provenVersion(DataFile file) {
        return cache().provenVersion(file);
    }

    /** The end of a file with this footer. */
    public static byte[] write(FileMetaData footer) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            Util.writeFileMetaData(footer, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.writeBytes(
                ByteBuffer.allocate(Integer.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(out.size())
                        .array());
        out.writeBytes(MAGIC.getBytes(StandardCharsets.US_ASCII));
        return out.toByteArray();
    }

    private static FileCache<Footer> cache() {
        return Services.ofProcess().get(Cache.class, Cache::new).entries;
    }

    private static Footer load(DataFile file) {
        long footerEnd = file.length() - TAIL_BYTES;
        if (footerEnd < MAGIC.length()) {
            throw notParquet(file, "it has only " + file.length() + " bytes");
        }
        try (ByteSource source = Storage.open(file)) {
            int guess =
                    (int)
                            Math.min(
                                    file.length(),
                                    ParallelReads.isRemote(file.path())
                                            ? REMOTE_GUESS_BYTES
                                            : LOCAL_GUESS_BYTES);
            ByteBuffer tail = ByteBuffer.allocate(guess).order(ByteOrder.LITTLE_ENDIAN);
            source.read(file.length() - guess, tail);
            String magic =
                    new String(
                            tail.array(),
                            guess - MAGIC.length(),
                            MAGIC.length(),
                            StandardCharsets.US_ASCII);
            if (magic.equals(ENCRYPTED_MAGIC)) {
                throw new FileReadException(
                        file.path(), "it is encrypted, which Flink does not support");
            }
            if (!magic.equals(MAGIC)) {
                throw notParquet(file, "it does not end with " + MAGIC);
            }
            int held = guess - TAIL_BYTES;
            int length = tail.getInt(held);
            if (length <= 0 || length > footerEnd - MAGIC.length()) {
                throw notParquet(file, "its footer claims " + length + " bytes");
            }
            InputStream footer =
                    length <= held
                            ? new ByteArrayInputStream(tail.array(), held - length, length)
                            : source.stream(footerEnd - length, footerEnd, READ_BYTES);
            return new Footer(
                    parse(file, footer, length),
                    (int)
                            Math.min(
                                    Integer.MAX_VALUE,
                                    HEAP_PER_FOOTER + (long) length * HEAP_PER_BYTE));
        } catch (IOException e) {
            throw new FileReadException(file.path(), "its Parquet footer is unreadable", e);
        }
    }

    private static ParquetMetadata parse(DataFile file, InputStream footer, int length)
            throws IOException {
        try {
            return new ParquetMetadataConverter()
                    .fromParquetMetadata(ThriftStructs.read(new FileMetaData(), footer, length));
        } catch (RuntimeException e) {
            throw new FileReadException(file.path(), "its Parquet footer is corrupt", e);
        }
    }

    private static FileReadException notParquet(DataFile file, String evidence) {
        return new FileReadException(
                file.path(),
                "it is truncated or not a Parquet file, as "
                        + evidence
                        + "; replace it, or leave it out with 'source.path.regex-pattern'");
    }

    private record Footer(ParquetMetadata metadata, int heapBytes) {}
}
