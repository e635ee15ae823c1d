package io.flinkgpu.runtime.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.binary.BinaryStringData;

/**
 * Makes the strings that generated code passes to users' functions. Flink's own code would copy the
 * bytes twice and decode them one at a time.
 */
@Internal
public final class StringArguments {
    private static final char REPLACEMENT = '\uFFFD';

    private StringArguments() {}

    /** Takes over the bytes. Those that may not be UTF-8 stay as they are, for Flink to judge. */
    public static BinaryStringData decode(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return text.indexOf(REPLACEMENT) < 0
                ? BinaryStringData.fromString(text)
                : BinaryStringData.fromBytes(bytes);
    }
}
