package io.flinkgpu.formats.text.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.text.json.Texts;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.YearMonth;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The check reads several digits at once, which must not change what it accepts. */
class CellCheckTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1582, 1583, 1900, 2000, 2023, 2024, 9999})
    void acceptsTheDaysOfTheCalendar(int year) {
        for (int month = 0; month < 100; month++) {
            for (int day = 0; day < 100; day++) {
                String date = "%04d-%02d-%02d".formatted(year, month, day);
                assertThat(accepts(new DateType(), date))
                        .as(date)
                        .isEqualTo(
                                year >= 1583
                                        && month >= 1
                                        && month <= 12
                                        && YearMonth.of(year, month).isValidDay(day));
            }
        }
    }

    @Test
    void refusesADateWithAnyStrayByte() {
        for (int at = 0; at < 10; at++) {
            for (char stray = 0; stray < 256; stray++) {
                StringBuilder date = new StringBuilder("2011-11-11");
                boolean fits = date.charAt(at) == '-' ? stray == '-' : stray >= '0' && stray <= '9';
                date.setCharAt(at, stray);
                assertThat(fits || !accepts(new DateType(), date.toString()))
                        .as("%s", date)
                        .isTrue();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"TINYINT, 7", "SMALLINT, 15", "INT, 31", "BIGINT, 63"})
    void acceptsTheIntegersOfAType(String name, int bits) {
        LogicalType type = LogicalTypeParser.parse(name, getClass().getClassLoader());
        for (int digits = 1; digits < 22; digits++) {
            for (String number :
                    new String[] {
                        "9".repeat(digits), "-" + "9".repeat(digits), "1".repeat(digits)
                    }) {
                assertThat(accepts(type, number))
                        .as(number)
                        .isEqualTo(new BigInteger(number).bitLength() <= bits);
                assertThat(accepts(type, number + ":")).isFalse();
            }
        }
    }

    /** A digit follows the cell, and is not part of it. */
    private static boolean accepts(LogicalType type, String cell) {
        TextBytes text = Texts.padded((cell + "0\n").getBytes(StandardCharsets.ISO_8859_1));
        return new CellCheck("c", type, ' ').accepts(text, 0, cell.length());
    }
}
