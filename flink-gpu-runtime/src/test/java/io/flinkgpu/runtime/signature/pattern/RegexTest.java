package io.flinkgpu.runtime.signature.pattern;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegexTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "^a\\d+$; \\Aa[0-9]+\\Z",
                "(a|b)c{2,3}?; (?:a|b)cc(?:c)??",
                "(?i)[^a-c]x; [^A-Ca-c][Xx]",
                "[\\w.-]{2,}; [\\--\\.0-9A-Z\\_a-z][\\--\\.0-9A-Z\\_a-z]+",
                "(?s).\\x2e\\u00e9; .\\.é"
            })
    void spellsOutWhatTheDialectsReadDifferently(String java, String cudf) {
        assertThat(Regex.of(java).pattern()).isEqualTo(cudf);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "(",
                "a|",
                "()",
                "(a*)*",
                "(a?){2}",
                "^*",
                "a++",
                "a{0}",
                "a{1}{2}",
                "(?=a)",
                "(?<n>a)",
                "(a)\\1",
                "a(?i)b",
                "(?m)^a",
                "\\p{L}",
                "\\B",
                "\\Qa\\E",
                "\\x00",
                "\\x{41}",
                "[a[b]]",
                "[a&&b]",
                "[]a]",
                "[\\D]",
                "[a-\\uffff]",
                "\uD83D\uDE00",
                "(a{999}){999}"
            })
    void refusesTheRest(String java) {
        assertThat(Regex.translate(java, Regex.NO_GROUP)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "ab; false",
                "[^a]+; false",
                "a{2}b{1,3}c; false",
                "a|ab; true",
                "a+?b; true",
                "a*b?c; true",
                "(ab)+; true",
                "(a+b){2}; true"
            })
    void givesAnAssertionToAPatternWhoseChoicesHaveAnOrder(String java, boolean ambiguous) {
        assertThat(Regex.of(java).preferringAsJava().pattern().endsWith("(?:\\b|\\B)"))
                .isEqualTo(ambiguous);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "b; true",
                "\\d; false",
                "\\w; true",
                ".; true",
                "[^\\-\\]x]\\[; false",
                "[\\\\^]\\s\\d; false"
            })
    void givesALongPatternAnOddNumberOfRanges(String ending, boolean padded) {
        Regex longOne = Regex.of("a{60}" + ending);
        assertThat(longOne.toCompile().equals(longOne.pattern())).isEqualTo(!padded);
        assertThat(Regex.of(ending).toCompile()).isEqualTo(Regex.of(ending).pattern());
    }

    @Test
    void capturesOneGroupThatIsNotRepeated() {
        assertThat(Regex.of("(a)((b)c)", 3).pattern()).isEqualTo("(?:a)(?:(b)c)");
        assertThat(Regex.of("(a)|b", 1).groupIsOptional()).isTrue();
        assertThat(Regex.translate("(a)+", 1)).isEmpty();
        assertThat(Regex.translate("(a*)|b", 1)).isEmpty();
        assertThat(Regex.translate("(a)", 2)).isEmpty();
    }
}
