package io.flinkgpu.formats.orc.metadata;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.orc.OrcProto;

/**
 * Switches off the row index of an ORC file that cuDF has written, because that index can be wrong.
 * For a column inside another, cuDF fills the last byte of a row group's NULL flags with those of
 * the next rows, but its index says that every row group starts a byte. A reader that skipped a row
 * group would put NULLs in the wrong rows.
 */
@Internal
public final class OrcRowIndex {
    /** The postscript, and the byte that gives its length. */
    private static final int MAX_END_BYTES = 256;

    private OrcRowIndex() {}

    /** The same file with a stride of 0. Most of its bytes are borrowed. */
    public static List<ByteBuffer> switchOff(List<ByteBuffer> file) {
        List<ByteBuffer> parts = new ArrayList<>(file);
        byte[] end = removeEnd(parts);
        int footerEnd = end.length - 1 - Byte.toUnsignedInt(end[end.length - 1]);
        OrcProto.PostScript postScript;
        try {
            postScript =
                    OrcProto.PostScript.parseFrom(
                            Arrays.copyOfRange(end, footerEnd, end.length - 1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        // Of a field that a message has twice, Protocol Buffers take the later value.
        byte[] stride =
                OrcCompression.of(postScript)
                        .wrap(
                                OrcProto.Footer.newBuilder()
                                        .setRowIndexStride(0)
                                        .build()
                                        .toByteArray());
        byte[] longer =
                postScript.toBuilder()
                        .setFooterLength(postScript.getFooterLength() + stride.length)
                        .build()
                        .toByteArray();
        parts.add(
                ByteBuffer.allocate(footerEnd + stride.length + longer.length + 1)
                        .put(end, 0, footerEnd)
                        .put(stride)
                        .put(longer)
                        .put((byte) longer.length)
                        .flip());
        return parts;
    }

    private static byte[] removeEnd(List<ByteBuffer> parts) {
        byte[] end = new byte[MAX_END_BYTES];
        int missing = end.length;
        for (int i = parts.size() - 1; i >= 0 && missing > 0; i--) {
            ByteBuffer part = parts.get(i).duplicate();
            int taken = Math.min(missing, part.remaining());
            missing -= taken;
            part.get(part.limit() - taken, end, missing, taken);
            parts.set(i, part.limit(part.limit() - taken));
        }
        return Arrays.copyOfRange(end, missing, end.length);
    }
}
