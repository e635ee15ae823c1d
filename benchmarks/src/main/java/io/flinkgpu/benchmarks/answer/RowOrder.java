package io.flinkgpu.benchmarks.answer;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/**
 * The ORDER BY and LIMIT at the end of a query, which tell {@link Comparison} in which order rows
 * must come. Sort columns are given by name, or by number from 1.
 */
@Internal
public record RowOrder(List<String> columns, OptionalInt limit) {
    private static final Pattern ORDER_BY = Pattern.compile("(?is)\\bORDER\\s+BY\\s+([^()]*)$");
    private static final Pattern LIMIT = Pattern.compile("(?i)\\bLIMIT\\s+(\\d+)\\s*$");

    /** Reads the end of a query, whose ORDER BY, if any, must list output columns by name. */
    public static RowOrder of(String sql) {
        Matcher limit = LIMIT.matcher(sql);
        boolean limited = limit.find();
        Matcher orderBy = ORDER_BY.matcher(limited ? sql.substring(0, limit.start()) : sql);
        List<String> columns =
                orderBy.find()
                        ? Arrays.stream(orderBy.group(1).split(","))
                                .map(key -> key.strip().split("\\s+", 2)[0])
                                .toList()
                        : List.of();
        return new RowOrder(
                columns,
                limited ? OptionalInt.of(Integer.parseInt(limit.group(1))) : OptionalInt.empty());
    }

    /** The query with another number in its closing LIMIT. */
    public static String withLimit(String sql, long limit) {
        return LIMIT.matcher(sql).replaceFirst("LIMIT " + limit);
    }

    int[] positionsIn(Answer answer) {
        int[] positions =
                columns.stream()
                        .mapToInt(
                                column ->
                                        column.matches("\\d+")
                                                ? Integer.parseInt(column) - 1
                                                : answer.columns().indexOf(column))
                        .toArray();
        checkArgument(
                Arrays.stream(positions).allMatch(position -> position >= 0),
                "Cannot check the order: ORDER BY names %s, but the output columns are %s",
                columns,
                answer.columns());
        return positions;
    }
}
