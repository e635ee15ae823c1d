package io.flinkgpu.formats.statistics;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * The header of a column chunk's dictionary page, from which the number of distinct values in the
 * column is estimated.
 *
 * @param entries the number of different values in it
 * @param bytes their size before compression
 * @param coverage the share of the chunk that it encodes: less than 1 if it grew too large and the
 *     writer went on without it
 */
record DictionaryHeader(int entries, int bytes, double coverage) {
    private static final int HEADER_BYTES = 64;
    private static final int MOST_ITERATIONS = 60;

    /** Reads the header, or gives null for a chunk that has no dictionary. */
    static @Nullable DictionaryHeader read(DataFile file, ColumnChunkMetaData chunk) {
        if (chunk.getEncodings().stream().noneMatch(Encoding::usesDictionary)) {
            return null;
        }
        PageHeader header;
        try (ByteSource source = Storage.open(file)) {
            header =
                    Util.readPageHeader(
                            source.stream(chunk.getStartingPos(), file.length(), HEADER_BYTES));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (!header.isSetDictionary_page_header()
                || header.getDictionary_page_header().getNum_values() <= 0) {
            return null;
        }
        return new DictionaryHeader(
                header.getDictionary_page_header().getNum_values(),
                header.getUncompressed_page_size(),
                coverage(chunk, header));
    }

    private static double coverage(ColumnChunkMetaData chunk, PageHeader header) {
        EncodingStats pages = chunk.getEncodingStats();
        if (pages == null) {
            // Indices take no more than this; a larger chunk also holds plain values.
            int indexBits =
                    Integer.SIZE
                            - Integer.numberOfLeadingZeros(
                                    header.getDictionary_page_header().getNum_values());
            double indexBytes =
                    chunk.getValueCount() * (indexBits + 2.0) / Byte.SIZE
                            + HEADER_BYTES * Byte.SIZE;
            return chunk.getTotalUncompressedSize()
                            <= header.getUncompressed_page_size() + indexBytes
                    ? 1
                    : 0;
        }
        double encoded = 0;
        double all = 0;
        for (Encoding encoding : pages.getDataEncodings()) {
            all += pages.getNumDataPagesEncodedAs(encoding);
            encoded += encoding.usesDictionary() ? pages.getNumDataPagesEncodedAs(encoding) : 0;
        }
        return all == 0 ? 0 : encoded / all;
    }

    /**
     * The number of values from which the given number of random draws yields this many entries.
     */
    double population(double draws) {
        double low = entries;
        double high = Math.max(low, draws * draws);
        for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
            double middle = Math.sqrt(low * high);
            if (middle * -Math.expm1(-draws / middle) < entries) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
