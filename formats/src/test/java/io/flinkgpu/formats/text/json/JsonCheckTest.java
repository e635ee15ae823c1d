package io.flinkgpu.formats.text.json;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.formats.text.syntax.TextBytes;
import io.flinkgpu.formats.text.syntax.TextSearch;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The check remembers names from line to line, which must not change a verdict. */
class JsonCheckTest {
    private static final RowType TYPE =
            TestTables.rowType(
                    "a INT, eight INT, longer_than_a_word INT, a_name_that_is_longer_than_five_words_of_eight INT");

    private final JsonCheck check = Texts.jsonCheck(TYPE);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"a\":1,\"eight\":22,\"longer_than_a_word\":333}",
                "{\"b\":\"x\", \"eighT\" : 2.5,\"longer_than_a_worD\":[{\"a\":\"y\"}]}",
                "{\"longer_than_a_word\":1,\"a\":2}",
                "{\"a_name_that_is_longer_than_five_words_of_eight\":1,\"a\":2}",
                "{\"a_name_that_is_longer_than_five_words_of_eighT\":\"x\"}"
            })
    void judgesALineAfterAnotherAsItDoesAlone(String line) {
        assertThat(isPlain(line)).isTrue();
        List<String> others = new ArrayList<>();
        for (int at = 0; at < line.length(); at++) {
            others.add(line.substring(0, at));
            for (String edit : List.of("", "a", "t", "d", "\"", "\\", " ", ":", ",", "7", "é")) {
                others.add(line.substring(0, at) + edit + line.substring(at + 1));
                others.add(line.substring(0, at) + edit + line.substring(at));
            }
        }
        assertThat(others).anyMatch(this::isPlain).anyMatch(other -> !isPlain(other));
        for (String other : others) {
            assertThat(isPlain(line + "\n" + other)).as(other).isEqualTo(isPlain(other));
        }
    }

    @Test
    void checksAColumnAfterHundredsOfOtherFields() {
        String start =
                IntStream.range(0, 300)
                        .mapToObj(i -> "\"f" + i + "\":0,")
                        .collect(Collectors.joining("", "{", "\"a\":"));
        assertThat(isPlain(start + "1}\n" + start + "2}")).isTrue();
        assertThat(isPlain(start + "1}\n" + start + "2.5}")).isFalse();
    }

    @Test
    void aNumberEndsAtEveryByteButADigit() {
        for (int digits = 1; digits < 20; digits++) {
            for (int next = 0; next < 256; next++) {
                TextBytes text = Texts.padded("9".repeat(digits) + "_0\n");
                text.put(digits, (byte) next);
                assertThat(TextSearch.findNonDigit(text, 0))
                        .isEqualTo(next >= '0' && next <= '9' ? digits + 2 : digits);
            }
        }
    }

    private boolean isPlain(String lines) {
        byte[] bytes = (lines + "\n").getBytes(StandardCharsets.UTF_8);
        return check.check(Texts.padded(bytes), 0, bytes.length).fallbackReason().isEmpty();
    }
}
