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
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;

/**
 * Copies a Parquet file that cuDF has written, and gives the copy Flink's schema and a checksum for
 * each page, as Flink's own files have. A few chunks have to pass through a {@link PageRecoder},
 * one at a time.
 */
@Internal
public final class ParquetRewriter {
    private final List<ByteBuffer> file;
    private final List<SchemaElement> schema;
    private final CompressionCodecName codec;
    private final Consumer<ByteBuffer> output;
    private long position;

    private ParquetRewriter(
            List<ByteBuffer> file, RowType type, String codec, Consumer<ByteBuffer> output) {
        this.file = file;
        this.schema = flinksSchema(type);
        this.codec = CompressionCodecName.valueOf(codec);
        this.output = output;
    }

    /**
     * @param file has the leaves of Flink's schema, with its physical types but for decimals, and
     *     for floats that are stored as their bits
     * @param output takes the bytes in order; some are borrowed from the file
     */
    public static void rewrite(
            List<ByteBuffer> file, RowType type, String codec, Consumer<ByteBuffer> output) {
        try {
            new ParquetRewriter(file, type, codec, output).copyFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<SchemaElement> flinksSchema(RowType type) {
        MessageType message =
                ParquetSchemaConverter.convertToParquetMessageType(
                        "flink_schema", type, new Configuration(false));
        ParquetMetadata empty =
                new ParquetMetadata(
                        new org.apache.parquet.hadoop.metadata.FileMetaData(message, Map.of(), ""),
                        List.of());
        return new ParquetMetadataConverter().toParquetMetadata(1, empty).getSchema();
    }

    private void copyFile() throws IOException {
        long tail =
                file.stream().mapToLong(ByteBuffer::remaining).sum() - ParquetFooters.TAIL_BYTES;
        int footerBytes = from(tail).slice(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).getInt();
        FileMetaData footer = Util.readFileMetaData(from(tail - footerBytes));
        List<SchemaPath> stored = SchemaPath.of(footer.getSchema());
        List<SchemaPath> wanted = SchemaPath.of(schema);
        write(ByteBuffer.wrap(ParquetFooters.MAGIC.getBytes(StandardCharsets.US_ASCII)));
        for (org.apache.parquet.format.RowGroup group : footer.getRow_groups()) {
            group.setFile_offset(position);
            List<ColumnChunk> chunks = new ArrayList<>();
            long expandedBytes = 0;
            for (int i = 0; i < group.getColumnsSize(); i++) {
                ColumnMetaData chunk = group.getColumns().get(i).getMeta_data();
                copyChunk(chunk, stored.get(i), wanted.get(i));
                chunks.add(new ColumnChunk(0).setMeta_data(chunk));
                expandedBytes += chunk.getTotal_uncompressed_size();
            }
            group.setColumns(chunks)
                    .setTotal_byte_size(expandedBytes)
                    .setTotal_compressed_size(position - group.getFile_offset());
        }
        write(ByteBuffer.wrap(ParquetFooters.write(footer.setSchema(schema))));
    }

    /** Changes the metadata to describe the copy. */
    private void copyChunk(ColumnMetaData chunk, SchemaPath stored, SchemaPath wanted)
            throws IOException {
        List<StoredPage> pages =
                new PageRecoder(stored, wanted, codec).recode(chunk, readPages(chunk));
        chunk.setPath_in_schema(wanted.names()).unsetSize_statistics();
        SchemaElement leaf = wanted.leaf();
        // The format defines no order for INT96. cuDF writes bounds of eight bytes, for which
        // DuckDB refuses the file. It takes binary strings for text, whose bounds can leave out
        // the bytes that UTF-8 lacks. The bits of floats have another order than their values.
        if (leaf.getType() == Type.INT96
                || (leaf.getType() == Type.BYTE_ARRAY && !leaf.isSetLogicalType())
                || leaf.getType() != chunk.getType()) {
            chunk.setType(leaf.getType()).unsetStatistics();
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

    private List<StoredPage> readPages(ColumnMetaData chunk) throws IOException {
        ByteBufferInputStream stream =
                from(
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

    private ByteBufferInputStream from(long offset) throws IOException {
        ByteBufferInputStream stream = ByteBufferInputStream.wrap(file);
        stream.skipFully(offset);
        return stream;
    }

    private void write(ByteBuffer bytes) {
        position += bytes.remaining();
        output.accept(bytes);
    }
}
