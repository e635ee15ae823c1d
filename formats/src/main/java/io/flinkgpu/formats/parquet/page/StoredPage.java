package io.flinkgpu.formats.parquet.page;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * The header and the bytes of one Parquet page, as a file stores them.
 *
 * @param body compressed with the codec of its column chunk
 */
@Internal
public record StoredPage(PageHeader header, ByteBuffer body) {
    /** What the header's {@code crc} should be. */
    public int checksum() {
        CRC32 crc = new CRC32();
        crc.update(body.duplicate());
        return (int) crc.getValue();
    }

    public int expandedBytes() {
        return header.getUncompressed_page_size();
    }

    /**
     * With the NULLs and the empty lists, so one for each row of a flat column. A dictionary has
     * none.
     */
    public int values() {
        return switch (header.getType()) {
            case DATA_PAGE -> header.getData_page_header().getNum_values();
            case DATA_PAGE_V2 -> header.getData_page_header_v2().getNum_values();
            case DICTIONARY_PAGE, INDEX_PAGE -> 0;
        };
    }

    /** How the values of a data page are encoded. */
    public Encoding encoding() {
        return header.getType() == PageType.DATA_PAGE
                ? header.getData_page_header().getEncoding()
                : header.getData_page_header_v2().getEncoding();
    }

    /** The bytes at the start of the body that are never compressed: a version 2 page's levels. */
    public int levelBytes() {
        DataPageHeaderV2 second = header.getData_page_header_v2();
        return header.getType() == PageType.DATA_PAGE_V2
                ? second.getRepetition_levels_byte_length()
                        + second.getDefinition_levels_byte_length()
                : 0;
    }

    /** The rest of the body. */
    public ByteBuffer afterLevels() {
        return body.slice(body.position() + levelBytes(), body.remaining() - levelBytes());
    }

    /** The codec of that rest, given the chunk's. */
    public CompressionCodecName valueCodec(CompressionCodecName chunkCodec) {
        return header.getType() == PageType.DATA_PAGE_V2
                        && !header.getData_page_header_v2().isIs_compressed()
                ? CompressionCodecName.UNCOMPRESSED
                : chunkCodec;
    }

    /** A copy of the body. */
    public byte[] bytes() {
        byte[] bytes = new byte[body.remaining()];
        body.duplicate().get(bytes);
        return bytes;
    }
}
