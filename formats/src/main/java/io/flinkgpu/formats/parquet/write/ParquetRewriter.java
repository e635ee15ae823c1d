package io.flinkgpu.formats.parquet.write;

import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.page.StoredPage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.formats.parquet.utils.ParquetSchemaConverter;
import org.apache.flink.table.types.logical.RowType;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/**
 * Copies the row groups of cuDF's files into one file, which has the table's schema and a checksum
 * for each page. Only a few chunks need a {@link PageRecoder}, and it holds one of them at a time.
 */
@Internal
public final class ParquetRewriter {
    private final FileMetaData footer;
    private final List<SchemaPath> wanted;
    private final CompressionCodecName codec;
    private final Consumer<ByteBuffer> output;
    private long position;

    /**
     * @param empty the footer of a file without rows, with the schema and the keys and values that
     *     this one is to have
     * @param output takes the bytes in order; some are borrowed from the appended files
     */
    public ParquetRewriter(FileMetaData empty, String codec, Consumer<ByteBuffer> output) {
        this.footer = empty.deepCopy();
        this.wanted = SchemaPath.of(footer.getSchema());
        this.codec = CompressionCodecName.valueOf(codec);
        this.output = output;
    }

    /** Copies one file, and gives it the schema that Flink's Parquet format has for the type. */
    public static void rewrite(
            List<ByteBuffer> file, RowType type, String codec, Consumer<ByteBuffer> output) {
        ParquetRewriter copy = new ParquetRewriter(flinksFooter(type), codec, output);
        copy.append(file);
        copy.finish();
    }

    private static FileMetaData flinksFooter(RowType type) {
        MessageType message =
                ParquetSchemaConverter.convertToParquetMessageType(
                        "flink_schema", type, new Configuration(false));
        ParquetMetadata empty =
                new ParquetMetadata(
                        new org.apache.parquet.hadoop.metadata.FileMetaData(message, Map.of(), ""),
                        List.of());
        return new ParquetMetadataConverter().toParquetMetadata(1, empty);
    }

    /**
     * @param file has the leaves of the schema, with its physical types but for decimals of a fixed
     *     length, and for floats that are stored as their bits
     */
    public void append(List<ByteBuffer> file) {
        if (position == 0) {
            write(ByteBuffer.wrap(ParquetFooters.MAGIC.getBytes(StandardCharsets.US_ASCII)));
        }
        try {
            copyRowGroups(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The bytes written so far. */
    public long size() {
        return position;
    }

    /** Writes the footer, and gives it. */
    public byte[] finish() {
        for (int leaf = 0; leaf < wanted.size(); leaf++) {
            int column = leaf;
            List<ColumnMetaData> chunks =
                    footer.getRow_groups().stream()
                            .map(group -> group.getColumns().get(column).getMeta_data())
                            .toList();
            // Whoever adds up a file's bounds takes a chunk without any for one without values.
            if (chunks.stream().anyMatch(ParquetRewriter::hasUnboundedValues)) {
                chunks.forEach(ParquetRewriter::dropBounds);
            }
        }
        byte[] bytes = ParquetFooters.write(footer);
        write(ByteBuffer.wrap(bytes));
        return bytes;
    }

    /**
     * cuDF gives no bounds for floats that include a NaN. If all doubles are infinite, one of its
     * bounds is the finite value that its search began with.
     */
    private static boolean hasUnboundedValues(ColumnMetaData chunk) {
        Statistics known = chunk.getStatistics();
        if (known == null || !known.isSetMin_value()) {
            return known == null || known.getNull_count() < chunk.getNum_values();
        }
        return chunk.getType() == Type.DOUBLE
                && (toDouble(known.getMin_value()) == Double.MAX_VALUE
                        || toDouble(known.getMax_value()) == -Double.MAX_VALUE);
    }

    private static double toDouble(byte[] bound) {
        return ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN).getDouble();
    }

    private static void dropBounds(ColumnMetaData chunk) {
        Statistics known = chunk.getStatistics();
        chunk.setStatistics(
                known != null && known.isSetNull_count()
                        ? new Statistics().setNull_count(known.getNull_count())
                        : null);
    }

    private void copyRowGroups(List<ByteBuffer> file) throws IOException {
        long tail =
                file.stream().mapToLong(ByteBuffer::remaining).sum() - ParquetFooters.TAIL_BYTES;
        int footerBytes =
                from(file, tail).slice(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).getInt();
        FileMetaData part = Util.readFileMetaData(from(file, tail - footerBytes));
        List<SchemaPath> stored = SchemaPath.of(part.getSchema());
        for (org.apache.parquet.format.RowGroup group : part.getRow_groups()) {
            group.setFile_offset(position).unsetOrdinal();
            List<ColumnChunk> chunks = new ArrayList<>();
            long expandedBytes = 0;
            for (int i = 0; i < group.getColumnsSize(); i++) {
                ColumnMetaData chunk = group.getColumns().get(i).getMeta_data();
                copyChunk(chunk, readPages(file, chunk), stored.get(i), wanted.get(i));
                chunks.add(new ColumnChunk(0).setMeta_data(chunk));
                expandedBytes += chunk.getTotal_uncompressed_size();
            }
            group.setColumns(chunks)
                    .setTotal_byte_size(expandedBytes)
                    .setTotal_compressed_size(position - group.getFile_offset());
            footer.addToRow_groups(group);
        }
        footer.setNum_rows(footer.getNum_rows() + part.getNum_rows())
                .setCreated_by(part.getCreated_by());
    }

    /** Changes the metadata to describe the copy. */
    private void copyChunk(
            ColumnMetaData chunk, List<StoredPage> original, SchemaPath stored, SchemaPath path)
            throws IOException {
        List<StoredPage> pages = new PageRecoder(stored, path, codec).recode(chunk, original);
        chunk.setPath_in_schema(path.names()).unsetSize_statistics();
        SchemaElement leaf = path.leaf();
        // The format defines no order for INT96. cuDF writes bounds of eight bytes, for which
        // DuckDB refuses the file. It takes binary strings for text, whose bounds can leave out
        // the bytes that UTF-8 lacks. The bits of floats have another order than their values.
        if (leaf.getType() == Type.INT96
                || (leaf.getType() == Type.BYTE_ARRAY && !leaf.isSetLogicalType())
                || leaf.getType() != chunk.getType()) {
            dropBounds(chunk.setType(leaf.getType()));
        }
        long start = position;
        long expandedBytes = 0;
        chunk.setData_page_offset(start).unsetDictionary_page_offset();
        for (StoredPage page : pages) {
            ByteArrayOutputStream header = new ByteArrayOutputStream();
            Util.writePageHeader(page.header().setCrc(page.checksum()), header);
            write(ByteBuffer.wrap(header.toByteArray()));
            write(page.body());
            expandedBytes += header.size() + page.header().getUncompressed_page_size();
            if (page.header().getType() == PageType.DICTIONARY_PAGE) {
                chunk.setDictionary_page_offset(start).setData_page_offset(position);
            }
        }
        chunk.setTotal_compressed_size(position - start).setTotal_uncompressed_size(expandedBytes);
    }

    private static List<StoredPage> readPages(List<ByteBuffer> file, ColumnMetaData chunk)
            throws IOException {
        ByteBufferInputStream stream =
                from(
                        file,
                        chunk.isSetDictionary_page_offset()
                                ? chunk.getDictionary_page_offset()
                                : chunk.getData_page_offset());
        long end = stream.position() + chunk.getTotal_compressed_size();
        List<StoredPage> pages = new ArrayList<>();
        while (stream.position() < end) {
            PageHeader header = Util.readPageHeader(stream);
            pages.add(new StoredPage(header, stream.slice(header.getCompressed_page_size())));
        }
        return pages;
    }

    private static ByteBufferInputStream from(List<ByteBuffer> file, long offset)
            throws IOException {
        ByteBufferInputStream stream = ByteBufferInputStream.wrap(file);
        stream.skipFully(offset);
        return stream;
    }

    private void write(ByteBuffer bytes) {
        position += bytes.remaining();
        output.accept(bytes);
    }
}
