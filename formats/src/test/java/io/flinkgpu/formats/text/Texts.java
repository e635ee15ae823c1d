package io.flinkgpu.formats.text;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Text as the checks take it. */
final class Texts {
    private Texts() {}

    static Text padded(String lines) {
        return padded(lines.getBytes(StandardCharsets.UTF_8));
    }

    static Text padded(byte[] bytes) {
        return new Text(ByteBuffer.allocateDirect(bytes.length + Bytes.PADDING).put(0, bytes));
    }
}
