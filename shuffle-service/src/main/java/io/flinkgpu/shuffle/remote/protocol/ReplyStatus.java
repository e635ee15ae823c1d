package io.flinkgpu.shuffle.remote.protocol;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.apache.flink.annotation.Internal;

/**
 * The status with which a block server's reply begins. Words of explanation may follow it in the
 * header.
 */
@Internal
public enum ReplyStatus {
    OK,
    /** The payload is compressed with LZ4. */
    COMPRESSED,
    /** The server has no room now; ask again. */
    BUSY,
    /** The first block, or the transfer, is not there. */
    UNKNOWN,
    /** The server cannot read the first block or the transfer. */
    FAILED,
    MALFORMED;

    /** Fits a header at four bytes a character. */
    private static final int MAX_WORDS = 500;

    public byte[] header(String words) {
        byte[] text =
                words.substring(0, Math.min(words.length(), MAX_WORDS))
                        .getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(1 + text.length).put((byte) ordinal()).put(text).array();
    }

    public static ReplyStatus of(byte[] header) {
        return header.length > 0 && header[0] >= 0 && header[0] < values().length
                ? values()[header[0]]
                : MALFORMED;
    }

    public static String words(byte[] header) {
        return new String(header, 1, header.length - 1, StandardCharsets.UTF_8);
    }
}
