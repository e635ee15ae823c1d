package io.flinkgpu.formats.text.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.text.syntax.TextBytes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The quick ways over a value may give up, but never end elsewhere than the full check. */
class JsonSyntaxTest {
    private static final List<String> SIGNS = List.of("", "-", "+", " ", "0");
    private static final List<String> ENDS =
            List.of(",", "}", " ,", "e5,", "E,", ".,", ".5,", "]", "é,", "\0,", "");

    @Test
    void aSimpleNumberEndsWhereAnyNumberDoes() {
        for (int whole = 0; whole < 20; whole++) {
            for (int fraction = -1; fraction < 20; fraction++) {
                String digits =
                        "7".repeat(whole) + (fraction < 0 ? "" : "." + "0".repeat(fraction));
                SIGNS.forEach(sign -> ENDS.forEach(end -> assertAgrees(sign + digits + end)));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "0.04", "12345678", "21168.23", "1234567890123456.123456"})
    void ordinaryNumbersAreSimple(String number) {
        assertThat(JsonSyntax.simpleNumber(Texts.padded(number + ",\n"), 0))
                .isEqualTo(number.length());
    }

    @Test
    void aSimpleStringHasOnlyAsciiThatNeedsNoEscape() {
        for (int length = 0; length < 20; length++) {
            for (int last = 0; last < 256; last++) {
                TextBytes text = Texts.padded("\"" + "a".repeat(length) + "_\"\n");
                text.put(length + 1, (byte) last);
                boolean plain = last >= ' ' && last < 128 && last != '\\';
                assertThat(JsonSyntax.simpleString(text, 0))
                        .isEqualTo(last == '"' ? length + 2 : plain ? length + 3 : -1);
            }
        }
    }

    private static void assertAgrees(String number) {
        TextBytes text = Texts.padded(number + "\n");
        assertThat(JsonSyntax.simpleNumber(text, 0)).as(number).isIn(-1, JsonSyntax.value(text, 0));
    }
}
