package io.flinkgpu.runtime.engine.cudf.kernel.text;

import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Implements LIKE on the GPU, for a literal pattern without an escape character. A backslash
 * therefore stands for itself.
 */
final class LikeMatcher {
    /**
     * What a dot does not match in Java's regular expressions, into which Flink turns an
     * underscore.
     */
    static final List<String> LINE_BREAKS = List.of("\n", "\r", "\u0085", "\u2028", "\u2029");

    /** One run of plain characters, perhaps with a percent sign on either side. */
    private static final Pattern SIMPLE = Pattern.compile("(%?)([^%_]+)(%?)");

    private LikeMatcher() {}

    static Value match(CallFrame frame) {
        Text text = Text.raw(frame, frame.argument(0));
        String pattern = frame.literal(1);
        if (pattern.indexOf('%') < 0 && pattern.indexOf('_') < 0) {
            return text.is(pattern);
        }
        Matcher simple = SIMPLE.matcher(pattern);
        if (!simple.matches()) {
            return general(frame, Text.validUtf8(frame, text.value()), pattern);
        }
        if (simple.group(1).isEmpty()) {
            return text.startsWith(simple.group(2));
        }
        return simple.group(3).isEmpty()
                ? text.endsWith(simple.group(2))
                : text.contains(simple.group(2));
    }

    /**
     * cuDF matches every text that Flink does. Where it might match more, the batch is declined.
     */
    private static Value general(CallFrame frame, Text text, String pattern) {
        Value matches = frame.own(text.column().like(text.scalar(pattern), text.scalar("")));
        if (pattern.indexOf('_') >= 0) {
            Value hasLineBreak =
                    LINE_BREAKS.stream().map(text::contains).reduce(frame::or).orElseThrow();
            frame.declineIf(
                    frame.and(matches, hasLineBreak), "an underscore might stand for a line break");
        }
        // On long texts cuDF takes the room left for the pattern's tail in bytes, and may match a
        // character twice.
        int tail = pattern.lastIndexOf('%');
        if (tail > 0
                && pattern.substring(tail)
                        .chars()
                        .anyMatch(unit -> unit == '_' || unit > Byte.MAX_VALUE)) {
            frame.declineIf(
                    frame.and(matches, text.isBeyondAscii()),
                    "the pattern's tail might overlap its head");
        }
        return matches;
    }
}
