package io.flinkgpu.formats.parquet;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;

/**
 * A page as a file holds it.
 *
 * @param body compressed with the codec of its column chunk
 */
record StoredPage(PageHeader header, ByteBuffer body) {
    /** What the header's {@code crc} should be. */
    int checksum() {
        CRC32 crc = new CRC32();
        crc.update(body.duplicate());
        return (int) crc.getValue();
    }

    /** A copy of the body. */
    byte[] bytes() {
        byte[] bytes = new byte[body.remaining()];
        body.duplicate().get(bytes);
        return bytes;
    }
}
