package io.flinkgpu.formats.text.json;

import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextSearch;
import java.io.ByteArrayOutputStream;
import java.util.function.IntConsumer;

/** Resolves the escapes of checked JSON strings to UTF-8. */
final class JsonEscapes {
    private static final long BACKSLASHES = TextSearch.repeat('\\');
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    private JsonEscapes() {}

    /** The position of the next escape, or else {@code to}. */
    static int find(TextBytes text, int from, int to) {
        return TextSearch.find(text, from, to, BACKSLASHES);
    }

    static boolean any(TextBytes text, int from, int to) {
        return find(text, from, to) < to;
    }

    /** Takes a string without its quotes. */
    static byte[] resolve(TextBytes text, int from, int to) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(to - from);
        for (int at = from; at < to; ) {
            if (text.get(at) == '\\') {
                at = resolveOne(text, at, bytes::write);
            } else {
                bytes.write(text.get(at++));
            }
        }
        return bytes.toByteArray();
    }

    /** Gives the position after the escape, which is longer than the bytes that it stands for. */
    static int resolveOne(TextBytes text, int at, IntConsumer bytes) {
        if (text.get(at + 1) != 'u') {
            bytes.accept(ESCAPED.charAt(JsonSyntax.ESCAPE_LETTERS.indexOf(text.get(at + 1))));
            return at + 2;
        }
        char unit = JsonSyntax.codeUnit(text, at);
        int next = at + JsonSyntax.UNIT_ESCAPE_BYTES;
        if (!Character.isHighSurrogate(unit)) {
            encode(unit, bytes);
            return next;
        }
        encode(Character.toCodePoint(unit, JsonSyntax.codeUnit(text, next)), bytes);
        return next + JsonSyntax.UNIT_ESCAPE_BYTES;
    }

    private static void encode(int character, IntConsumer bytes) {
        if (character < 0x80) {
            bytes.accept(character);
            return;
        }
        int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
        bytes.accept((0xff80 >> following) | (character >> (6 * following)));
        while (following-- > 0) {
            bytes.accept(0x80 | ((character >> (6 * following)) & 0x3f));
        }
    }
}
