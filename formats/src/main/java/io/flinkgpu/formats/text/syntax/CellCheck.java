package io.flinkgpu.formats.text.syntax;

import java.nio.charset.StandardCharsets;
import java.time.Month;
import java.time.Year;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Checks the text of one value in CSV or JSON. It accepts only the spellings that Flink and cuDF
 * read alike, and without an error.
 */
@Internal
public final class CellCheck {
    private static final int MAX_NUMBER_BYTES = 64;

    /** cuDF's conversion drops a digit of some longer numbers. */
    private static final int MAX_DECIMAL_DIGITS = 37;

    /** Flink reads earlier dates of a CSV file in the Julian calendar. */
    private static final int FIRST_YEAR = 1583;

    private static final int[] LEAST_DAYS =
            Stream.of(Month.values()).mapToInt(Month::minLength).toArray();

    private static final int DATE_BYTES = "2000-01-01".length();
    private static final int TIMESTAMP_BYTES = "2000-01-01 00:00:00".length();
    private static final int FRACTION_DIGITS = 9;

    private static final Set<LogicalTypeRoot> TYPES =
            EnumSet.of(
                    LogicalTypeRoot.CHAR,
                    LogicalTypeRoot.VARCHAR,
                    LogicalTypeRoot.BOOLEAN,
                    LogicalTypeRoot.TINYINT,
                    LogicalTypeRoot.SMALLINT,
                    LogicalTypeRoot.INTEGER,
                    LogicalTypeRoot.BIGINT,
                    LogicalTypeRoot.FLOAT,
                    LogicalTypeRoot.DOUBLE,
                    LogicalTypeRoot.DECIMAL,
                    LogicalTypeRoot.DATE,
                    LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE,
                    LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    private static final byte[][] BOOLEANS =
            Stream.of("true", "false", "TRUE", "FALSE", "True", "False")
                    .map(word -> word.getBytes(StandardCharsets.US_ASCII))
                    .toArray(byte[][]::new);

    private final String complaint;
    private final LogicalTypeRoot root;
    private final int precision;
    private final int scale;
    private final char timeSeparator;

    public CellCheck(String name, LogicalType type, char timeSeparator) {
        this.complaint = "a value of the column " + name + " is not spelled plainly";
        this.root = type.getTypeRoot();
        this.timeSeparator = timeSeparator;
        this.precision = type instanceof DecimalType decimal ? decimal.getPrecision() : 0;
        this.scale = type instanceof DecimalType decimal ? decimal.getScale() : 0;
    }

    public static boolean supports(LogicalType type) {
        return TYPES.contains(type.getTypeRoot());
    }

    public String complaint() {
        return complaint;
    }

    public boolean accepts(TextBytes text, int from, int to) {
        return switch (root) {
            case CHAR, VARCHAR -> true;
            case BOOLEAN -> isBooleanWord(text, from, to);
            case TINYINT -> isInteger(text, from, to, Byte.MAX_VALUE);
            case SMALLINT -> isInteger(text, from, to, Short.MAX_VALUE);
            case INTEGER -> isInteger(text, from, to, Integer.MAX_VALUE);
            case BIGINT -> isInteger(text, from, to, Long.MAX_VALUE);
            case FLOAT, DOUBLE, DECIMAL -> isNumber(text, from, to);
            case DATE -> to - from == DATE_BYTES && isDate(text, from);
            case TIMESTAMP_WITHOUT_TIME_ZONE -> isTimestamp(text, from, to);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    to > from && text.get(to - 1) == 'Z' && isTimestamp(text, from, to - 1);
            default -> false;
        };
    }

    private static boolean isBooleanWord(TextBytes text, int from, int to) {
        for (byte[] word : BOOLEANS) {
            if (TextSearch.equal(text, from, to, word)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInteger(TextBytes text, int from, int to, long greatest) {
        int sign = to > from && text.get(from) == '-' ? 1 : 0;
        int digits = to - from - sign;
        // Nineteen digits fit an unsigned long.
        if (digits < 1 || digits > 19 || TextSearch.skipDigits(text, from + sign, to) < to) {
            return false;
        }
        // Each digit takes less than four bits.
        if (4 * digits <= Long.bitCount(greatest)) {
            return true;
        }
        long magnitude = 0;
        for (int at = from + sign; at < to; at++) {
            magnitude = magnitude * 10 + text.get(at) - '0';
        }
        return Long.compareUnsigned(magnitude, greatest + sign) <= 0;
    }

    /** A decimal also has to fit without rounding. */
    private boolean isNumber(TextBytes text, int from, int to) {
        int start = to > from && text.get(from) == '-' ? from + 1 : from;
        int at = TextSearch.skipDigits(text, start, to);
        int whole = at - start;
        int fraction = 0;
        if (at < to && text.get(at) == '.') {
            fraction = TextSearch.skipDigits(text, at + 1, to) - at - 1;
            at += fraction == 0 ? 0 : fraction + 1;
        }
        int exponent = 0;
        if (at < to) {
            int sign = at + 1 < to ? text.get(at + 1) : 0;
            int first = at + (sign == '-' || sign == '+' ? 2 : 1);
            int size =
                    to - first < 1 || to - first > 3
                            ? -1
                            : TextSearch.number(text, first, to - first);
            if ((text.get(at) != 'e' && text.get(at) != 'E') || size < 0) {
                return false;
            }
            exponent = sign == '-' ? -size : size;
        }
        if (whole == 0 || to - from > MAX_NUMBER_BYTES) {
            return false;
        }
        int significant = whole == 1 && text.get(start) == '0' ? 0 : whole;
        return root != LogicalTypeRoot.DECIMAL
                || (whole + fraction <= MAX_DECIMAL_DIGITS
                        && fraction - exponent <= scale
                        && significant + exponent <= precision - scale);
    }

    private static boolean isDate(TextBytes text, int at) {
        long pairs =
                TextSearch.pairs(
                        Integer.toUnsignedLong(text.getInt(at))
                                | (long) text.getChar(at + 5) << 32
                                | (long) text.getChar(at + 8) << 48);
        int year = (char) pairs * 100 + (char) (pairs >> 16);
        int month = (char) (pairs >> 32);
        int day = (char) (pairs >> 48);
        return text.get(at + 4) == '-'
                && text.get(at + 7) == '-'
                && year >= FIRST_YEAR
                && month >= 1
                && month <= LEAST_DAYS.length
                && day >= 1
                && (day <= LEAST_DAYS[month - 1] || (month == 2 && day == 29 && Year.isLeap(year)));
    }

    private boolean isTimestamp(TextBytes text, int from, int to) {
        int fraction = to - from - TIMESTAMP_BYTES - 1;
        if (fraction < -1 || fraction == 0 || fraction > FRACTION_DIGITS || !isDate(text, from)) {
            return false;
        }
        int time = from + DATE_BYTES + 1;
        return text.get(time - 1) == timeSeparator
                && isBelow(text, time, 24)
                && text.get(time + 2) == ':'
                && isBelow(text, time + 3, 60)
                && text.get(time + 5) == ':'
                && isBelow(text, time + 6, 60)
                && (fraction < 0
                        || (text.get(to - fraction - 1) == '.'
                                && TextSearch.skipDigits(text, to - fraction, to) == to));
    }

    private static boolean isBelow(TextBytes text, int at, int limit) {
        int value = TextSearch.number(text, at, 2);
        return value >= 0 && value < limit;
    }
}
