package io.flinkgpu.benchmarks.tpch;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/**
 * The SQL of the 22 TPC-H queries. It comes from the generator's jar, and this class adapts it so
 * that Flink and DuckDB both accept it.
 */
@Internal
public final class TpchQueries {
    /** Queries are numbered from 1 to this. */
    public static final int COUNT = 22;

    private static final Pattern COMMENT = Pattern.compile("(?m)^--.*\\R");
    private static final Pattern DECIMAL_LITERAL = Pattern.compile("decimal '([0-9.]+)'");
    private static final Pattern DATE_FUNCTION = Pattern.compile("date\\(('[0-9-]+')\\)");
    private static final Pattern SUBSTR = Pattern.compile("substr\\((\\w+), (\\d+), (\\d+)\\)");
    private static final Pattern RESERVED_ALIAS = Pattern.compile("\\bvalue\\b");
    private static final Pattern VIEW =
            Pattern.compile("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);");

    /** The specification divides this fraction of query 11 by the scale factor. */
    private static final BigDecimal STOCK_FRACTION = new BigDecimal("0.0001");

    private TpchQueries() {}

    /** The text of a query, as one statement with no closing semicolon. */
    public static String text(int number, double scale) {
        checkArgument(
                number >= 1 && number <= COUNT,
                "TPC-H has no query %s: choose from 1 to %s",
                number,
                COUNT);
        String text = COMMENT.matcher(original(number)).replaceAll("");
        text = DECIMAL_LITERAL.matcher(text).replaceAll("$1");
        text = DATE_FUNCTION.matcher(text).replaceAll("DATE $1");
        text = SUBSTR.matcher(text).replaceAll("substring($1 FROM $2 FOR $3)");
        text = RESERVED_ALIAS.matcher(text).replaceAll("val");
        text = VIEW.matcher(text).replaceAll("WITH $1 AS ($2)");
        if (number == 11) {
            BigDecimal fraction =
                    STOCK_FRACTION.divide(BigDecimal.valueOf(scale), MathContext.DECIMAL32);
            text = text.replace(STOCK_FRACTION.toPlainString(), fraction.toPlainString());
        }
        return text.replace(";", "").strip();
    }

    private static String original(int number) {
        String resource = "queries/q" + number + ".sql";
        try (InputStream text = TpchTable.class.getResourceAsStream(resource)) {
            return new String(
                    requireNonNull(text, resource).readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + resource + " from the TPC-H jar", e);
        }
    }
}
