package io.flinkgpu.formats.orc.metadata;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.storage.FileCache;
import io.flinkgpu.formats.storage.Storage;
import io.flinkgpu.runtime.service.Services;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.annotation.Internal;
import org.apache.orc.OrcProto;

/**
 * The postscript and footer of an ORC file, which describe its types, its stripes and its
 * compression. Recent ones are cached.
 */
@Internal
public record OrcFile(
        DataFile source, OrcProto.PostScript postScript, OrcProto.Footer footer, long footerStart) {
    public static final String MAGIC = "ORC";

    /** Enough for most footers, so that one request reads them. */
    private static final int TAIL_BYTES = 16 << 10;

    private static final int MAX_FOOTER_BYTES = 64 << 20;
    private static final int HEAP_PER_BYTE = 16;
    private static final int HEAP_PER_FILE = 1 << 10;

    private static final class Cache {
        final FileCache<OrcFile> entries =
                new FileCache<>(
                        OrcFile::load,
                        file ->
                                HEAP_PER_FILE
                                        + HEAP_PER_BYTE
                                                * Math.min(
                                                        MAX_FOOTER_BYTES,
                                                        file.footer.getSerializedSize()),
                        Runtime.getRuntime().maxMemory() / 32,
                        Clock.systemUTC());
    }

    /**
     * Reads the files' ends in parallel.
     *
     * @throws FileReadException if one is missing, truncated or not ORC
     */
    public static List<OrcFile> readAll(List<DataFile> sources) {
        List<OrcFile> files = cache().getAll(sources);
        return IntStream.range(0, files.size())
                .mapToObj(i -> files.get(i).listedAs(sources.get(i)))
                .toList();
    }

    public static OrcFile read(DataFile source) {
        return cache().get(source).listedAs(source);
    }

    /** A cached file has the source of an earlier listing. */
    private OrcFile listedAs(DataFile listed) {
        return new OrcFile(listed, postScript, footer, footerStart);
    }

    private static FileCache<OrcFile> cache() {
        return Services.ofProcess().get(Cache.class, Cache::new).entries;
    }

    private static OrcFile load(DataFile source) {
        try (ByteSource bytes = Storage.open(source)) {
            return load(source.withoutOpener(), bytes);
        } catch (IOException e) {
            throw new FileReadException(
                    source.path(),
                    "its ORC footer is unreadable; if it is truncated or not ORC, replace it, or leave it out with 'source.path.regex-pattern'",
                    e);
        }
    }

    private static OrcFile load(DataFile source, ByteSource bytes) throws IOException {
        byte[] tail = new byte[(int) Math.min(TAIL_BYTES, source.length())];
        bytes.read(source.length() - tail.length, ByteBuffer.wrap(tail));
        int footerEnd = tail.length - 1 - (tail[tail.length - 1] & 0xff);
        check(footerEnd >= 0, "The file is shorter than its postscript");
        OrcProto.PostScript postScript =
                OrcProto.PostScript.parseFrom(Arrays.copyOfRange(tail, footerEnd, tail.length - 1));
        long length = postScript.getFooterLength();
        long start = source.length() - tail.length + footerEnd - length;
        check(
                length > 0 && length <= MAX_FOOTER_BYTES && start >= MAGIC.length(),
                "The footer claims " + length + " bytes");
        OrcCompression compression = OrcCompression.of(postScript);
        check(
                compression.codec() > OrcCompression.NONE
                                && compression.codec() <= OrcCompression.ZSTD
                        || compression.codec() == OrcCompression.NONE
                                && (postScript.hasCompression()
                                        || postScript.getCompressionBlockSize() == 0),
                "The file has an unknown codec");
        check(
                compression.codec() == OrcCompression.NONE || compression.chunkBytes() > 0,
                "The size of compressed chunks is out of range");
        byte[] stored = new byte[(int) length];
        if (length <= footerEnd) {
            System.arraycopy(tail, footerEnd - stored.length, stored, 0, stored.length);
        } else {
            bytes.read(start, ByteBuffer.wrap(stored));
        }
        OrcProto.Footer footer = OrcProto.Footer.parseFrom(compression.expand(stored));
        check(footer.getTypesCount() > 0, "The footer has no types");
        for (OrcProto.StripeInformation stripe : footer.getStripesList()) {
            check(
                    LongStream.of(
                                            stripe.getOffset(),
                                            stripe.getIndexLength(),
                                            stripe.getDataLength(),
                                            stripe.getFooterLength())
                                    .allMatch(part -> part >= 0 && part <= start)
                            && end(stripe) <= start
                            && stripe.getFooterLength() <= MAX_FOOTER_BYTES
                            && stripe.getNumberOfRows() >= 0,
                    "A stripe lies outside the file");
        }
        return new OrcFile(source, postScript, footer, start);
    }

    public static long end(OrcProto.StripeInformation stripe) {
        return stripe.getOffset()
                + stripe.getIndexLength()
                + stripe.getDataLength()
                + stripe.getFooterLength();
    }

    public OrcCompression compression() {
        return OrcCompression.of(postScript);
    }

    /** The number of the top-level column with exactly this name, or -1. */
    public int columnNumber(String name) {
        return OrcColumn.fieldNumber(footer.getTypes(0), name);
    }

    /** How many values of a column are not NULL in the whole file, or 0 if it does not say. */
    public long valueCount(int column) {
        return column < footer.getStatisticsCount()
                ? Math.max(0, footer.getStatistics(column).getNumberOfValues())
                : 0;
    }

    /** Empty if the file has none. */
    public List<OrcProto.StripeStatistics> readStripeStatistics() {
        long length = postScript.getMetadataLength();
        if (length <= 0 || length > Math.min(MAX_FOOTER_BYTES, footerStart)) {
            return List.of();
        }
        byte[] stored = new byte[(int) length];
        try (ByteSource bytes = Storage.open(source)) {
            bytes.read(footerStart - length, ByteBuffer.wrap(stored));
            return OrcProto.Metadata.parseFrom(compression().expand(stored)).getStripeStatsList();
        } catch (IOException e) {
            throw new FileReadException(
                    source.path(), "its stripe statistics are unreadable; replace the file", e);
        }
    }

    public OrcProto.StripeFooter readStripeFooter(int index) {
        OrcProto.StripeInformation stripe = footer.getStripes(index);
        byte[] stored = new byte[(int) stripe.getFooterLength()];
        try (ByteSource bytes = Storage.open(source)) {
            bytes.read(end(stripe) - stored.length, ByteBuffer.wrap(stored));
            return OrcProto.StripeFooter.parseFrom(compression().expand(stored));
        } catch (IOException e) {
            throw new FileReadException(
                    source.path(),
                    "the footer of its stripe " + index + " is unreadable; replace the file",
                    e);
        }
    }

    private static void check(boolean condition, String problem) throws IOException {
        if (!condition) {
            throw new IOException(problem);
        }
    }
}
