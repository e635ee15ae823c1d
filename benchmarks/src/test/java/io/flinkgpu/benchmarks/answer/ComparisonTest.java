package io.flinkgpu.benchmarks.answer;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
    private static final String TOP_THREE = "SELECT k, v FROM t ORDER BY k DESC LIMIT 3";

    @ParameterizedTest
    @CsvSource({
        "25.575155, 25.575154611454693, true",
        "25.575154, 25.575154611454693, false",
        "25.575156, 25.575154611454693, false",
        "-0.333333, -0.3333333333333333, true",
        "-0.333334, -0.3333333333333333, false",
        // The true quotient is 1.005, which the nearest double falls just short of.
        "1.01, 1.005, true",
        "1.01, 1.004999999999, false",
        "1.00, 1.005000000001, false",
        "32087018.998571, 3.208701899857143E7, true",
        "32087018.998572, 3.208701899857143E7, false"
    })
    void roundsADoubleToTheDecimalsScale(BigDecimal flink, double peer, boolean same) {
        assertThat(ValueMatch.ACROSS_TYPES.test(flink, peer)).isEqualTo(same);
    }

    @ParameterizedTest
    @CsvSource({"50, 50.9, true", "51, 50.9, false", "49, 50.0, false", "-2, -2.7, true"})
    void truncatesADoubleForAnInteger(int flink, double peer, boolean same) {
        assertThat(ValueMatch.ACROSS_TYPES.test(flink, peer)).isEqualTo(same);
    }

    @Test
    void givesExactNumbersNoTolerance() {
        assertThat(ValueMatch.ACROSS_TYPES.test(7L, BigInteger.valueOf(7))).isTrue();
        assertThat(ValueMatch.ACROSS_TYPES.test(new BigDecimal("1.50"), new BigDecimal("1.5000")))
                .isTrue();
        assertThat(ValueMatch.ACROSS_TYPES.test(new BigDecimal("1.50"), new BigDecimal("1.5001")))
                .isFalse();
        assertThat(ValueMatch.ACROSS_TYPES.test(Long.MAX_VALUE, Long.MAX_VALUE - 1)).isFalse();
        assertThat(ValueMatch.ACROSS_TYPES.test(null, 0L)).isFalse();
        assertThat(ValueMatch.ACROSS_TYPES.test("7", 7)).isFalse();
        assertThat(ValueMatch.ACROSS_TYPES.test(null, null)).isTrue();
    }

    @Test
    void holdsTypeAndScaleAgainstStockFlinkEvenAtTheLimit() {
        Answer stock = answer(3, "a", 2, "b", 1, new BigDecimal("1.50"));
        Answer plugin = answer(3, "a", 2, "b", 1, new BigDecimal("1.5"));
        assertThat(
                        new Comparison(RowOrder.of(TOP_THREE), () -> stock)
                                .difference(plugin, stock, ValueMatch.EXACT))
                .hasValue("row 3 is [1, 1.5], expected [1, 1.50]");
    }

    @Test
    void letsOnlyTiedRowsChangePlaces() {
        Answer expected = answer(2, "a", 2, "b", 1, "c");
        assertThat(difference(answer(2, "b", 2, "a", 1, "c"), expected, expected)).isEmpty();
        assertThat(difference(answer(2, "a", 1, "c", 2, "b"), expected, expected)).isPresent();
        assertThat(difference(answer(2, "a", 2, "a", 1, "c"), expected, expected)).isPresent();
    }

    @Test
    void acceptsOnlyRealRowsOfTheTieThatTheLimitCuts() {
        Answer expected = answer(2, "a", 1, "b", 1, "c");
        Answer longer = answer(2, "a", 1, "b", 1, "c", 1, "d", 0, "e");
        assertThat(difference(answer(2, "a", 1, "d", 1, "b"), expected, longer)).isEmpty();
        assertThat(difference(answer(2, "a", 1, "b", 1, "x"), expected, longer)).isPresent();
        assertThat(difference(answer(2, "a", 1, "d", 1, "d"), expected, longer)).isPresent();
        assertThat(difference(answer(2, "a", 1, "b", 0, "e"), expected, longer)).isPresent();
    }

    @Test
    void letsAnEstimateBeOffByItsToleranceOnly() {
        assertThat(ValueMatch.acrossTypes(0.05).test(1049L, 1000L)).isTrue();
        assertThat(ValueMatch.acrossTypes(0.05).test(949L, 1000L)).isFalse();
        assertThat(ValueMatch.acrossTypes(0).test(Long.MAX_VALUE - 1, Long.MAX_VALUE)).isFalse();
    }

    @Test
    void noticesMissingRows() {
        Answer expected = answer(2, "a", 1, "b");
        assertThat(difference(answer(2, "a"), expected, expected))
                .hasValue("has 1 rows, expected 2");
    }

    @Test
    void readsOnlyTheClosingOrderBy() {
        assertThat(RowOrder.of("SELECT * FROM t\nORDER BY\n  a DESC,\n  b\nLIMIT 10"))
                .isEqualTo(new RowOrder(List.of("a", "b"), OptionalInt.of(10)));
        assertThat(RowOrder.of("SELECT * FROM (SELECT * FROM t ORDER BY a LIMIT 1)"))
                .isEqualTo(new RowOrder(List.of(), OptionalInt.empty()));
        assertThat(RowOrder.withLimit(TOP_THREE, 300)).endsWith("DESC LIMIT 300");
    }

    private static Optional<String> difference(Answer actual, Answer expected, Answer longer) {
        return new Comparison(RowOrder.of(TOP_THREE), () -> longer)
                .difference(actual, expected, ValueMatch.ACROSS_TYPES);
    }

    private static Answer answer(Object... keysAndValues) {
        List<List<Object>> rows = new ArrayList<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            rows.add(List.of(keysAndValues[i], keysAndValues[i + 1]));
        }
        return new Answer(List.of("k", "v"), rows);
    }
}
