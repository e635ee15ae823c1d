package io.flinkgpu.benchmarks.tpcds;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.benchmarks.answer.RowOrder;
import io.flinkgpu.benchmarks.run.Query;
import io.trino.tpcds.Table;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * The SQL of the TPC-DS queries. The build unpacks it from Spark's tests, and this class adapts it
 * so that Flink and DuckDB both accept it.
 */
@Internal
public final class TpcdsQueries {
    private static final int LAST = 99;
    private static final Set<Integer> IN_TWO_PARTS = Set.of(14, 23, 24, 39);

    /** The 103 names, such as 1 and 14a. */
    public static final List<String> NAMES =
            IntStream.rangeClosed(1, LAST)
                    .boxed()
                    .flatMap(
                            number ->
                                    IN_TWO_PARTS.contains(number)
                                            ? Stream.of(number + "a", number + "b")
                                            : Stream.of(number.toString()))
                    .toList();

    /**
     * The queries whose answers in DuckDB are no measure of Flink's. Flink truncates the quotient,
     * average and deviation of integers, rounds a decimal quotient before it goes on, and gives
     * NULL for a CONCAT with one.
     */
    private static final Set<String> OTHER_ARITHMETIC =
            Set.of(
                    "17", "21", "22", "34", "39a", "39b", "49", "54", "58", "61", "66", "73", "78",
                    "83", "84");

    private static final Pattern COMMENT = Pattern.compile("--.*");
    private static final Pattern LITERAL_OR_CAPITALS = Pattern.compile("'[^']*'|[A-Z]+");
    private static final Pattern DAYS = Pattern.compile("(?i)interval (\\d+) days?");
    private static final Pattern QUOTED_ALIAS = Pattern.compile("`([^`]*)`");
    private static final Pattern RESERVED_ALIAS = Pattern.compile("(?i)\\b(returns|year|at)\\b");
    private static final Pattern LAST_ORDER_BY =
            Pattern.compile("(?is)(.*\\bORDER\\s+BY\\s.*?)(\\s+LIMIT\\s+\\d+)?");

    private TpcdsQueries() {}

    /**
     * The queries of these names. A closing ORDER BY gets every output column as a further key, so
     * that there is one right answer even where a LIMIT cuts through a tie.
     */
    static List<Query> of(List<String> names) {
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement()) {
            for (Table table : TpcdsTables.ALL) {
                statement.execute(
                        "CREATE TABLE %s (%s)"
                                .formatted(table.getName(), TpcdsTables.columns(table)));
            }
            List<Query> queries = new ArrayList<>();
            for (String name : names) {
                String text = respell(original(name));
                try (PreparedStatement prepared = duckDb.prepareStatement(text)) {
                    queries.add(ordered(name, text, prepared.getMetaData().getColumnCount()));
                }
            }
            return queries;
        } catch (SQLException e) {
            throw new IllegalStateException(
                    "DuckDB cannot describe a TPC-DS query: " + e.getMessage(), e);
        }
    }

    private static Query ordered(String name, String text, int columnCount) {
        Matcher orderBy = LAST_ORDER_BY.matcher(text);
        List<String> keys =
                orderBy.matches()
                        ? IntStream.rangeClosed(1, columnCount).mapToObj(String::valueOf).toList()
                        : List.of();
        String sql =
                keys.isEmpty()
                        ? text
                        : orderBy.group(1)
                                + ", "
                                + String.join(", ", keys)
                                + Objects.toString(orderBy.group(2), "");
        return new Query(
                "q" + name,
                sql,
                new RowOrder(keys, OptionalInt.empty()),
                !OTHER_ARITHMETIC.contains(name));
    }

    private static String respell(String original) {
        String text = COMMENT.matcher(original).replaceAll("");
        // Flink tells names apart by their case, and Spark does not.
        text =
                LITERAL_OR_CAPITALS
                        .matcher(text)
                        .replaceAll(
                                found ->
                                        found.group().startsWith("'")
                                                ? "$0"
                                                : found.group().toLowerCase(Locale.ROOT));
        text = DAYS.matcher(text).replaceAll("INTERVAL '$1' DAY");
        text =
                QUOTED_ALIAS
                        .matcher(text)
                        .replaceAll(
                                alias -> "as_" + alias.group(1).strip().replaceAll("\\W+", "_"));
        text = RESERVED_ALIAS.matcher(text).replaceAll("$1_");
        return text.replace("c_last_review_date", "c_last_review_date_sk").strip();
    }

    private static String original(String name) {
        checkArgument(
                NAMES.contains(name),
                "TPC-DS has no query %s: choose from 1 to %s, where 14, 23, 24 and 39 take a or b",
                name,
                LAST);
        String resource = "/tpcds/q" + name + ".sql";
        try (InputStream text = TpcdsQueries.class.getResourceAsStream(resource)) {
            return new String(
                    requireNonNull(text, resource).readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + resource, e);
        }
    }
}
