package io.flinkgpu.e2e.random;

import java.util.SplittableRandom;

/**
 * Nests operators at random over {@link SensitiveData}. Every relation has the columns {@code id
 * INT, k INT, kind INT, tag STRING, ts TIMESTAMP(3), x DOUBLE}.
 */
final class SensitiveQueries {
    private static final String MILLISECOND = "TIMESTAMP '2024-01-01 00:00:00.002'";

    private final SplittableRandom random;

    SensitiveQueries(SplittableRandom random) {
        this.random = random;
    }

    /** Has one right set of rows, in which the finer digits may or may not be left. */
    String anyRows(int depth) {
        if (depth == 0) {
            return table();
        }
        String input = "(" + anyRows(depth - 1) + ") a";
        return switch (random.nextInt(10)) {
            case 0, 1, 2, 3 -> streamed(input);
            case 4 -> join(oneOf("SHUFFLE_HASH(b)", "SHUFFLE_MERGE(b)"), input);
            case 5 -> "SELECT * FROM " + input + " UNION ALL " + anyRows(random.nextInt(depth));
            case 6 ->
                    "SELECT * FROM (SELECT * FROM "
                            + input
                            + oneOf(" LIMIT 1000000)", " ORDER BY ts, id, k, kind, tag LIMIT 150)");
            case 7 ->
                    "SELECT MIN(id) AS id, k, MAX(kind) AS kind, MIN(tag) AS tag, "
                            + oneOf(
                                            "ts, 1E0 AS x FROM %s GROUP BY k, ts",
                                            "MAX(ts) AS ts, 1E0 AS x FROM %s GROUP BY k")
                                    .formatted(input);
            case 8 ->
                    "SELECT id, k, CAST(RANK() OVER (PARTITION BY k ORDER BY ts) AS INT) AS kind, tag, ts, x FROM "
                            + input;
            default ->
                    "SELECT /*+ BROADCAST(b) */ a.id, a.k, b.kind, a.tag, "
                            + oneOf("a.ts", "b.ts")
                            + ", a.x FROM "
                            + input
                            + " JOIN ("
                            + table()
                            + ") b ON a.id = b.id AND a.ts "
                            + oneOf("=", ">", "<=")
                            + " b.ts";
        };
    }

    /**
     * Has one right order, and keeps each NaN after the row that is like it.
     *
     * @param oneTask whether Flink runs every operator in one task, so that its exchanges do too
     */
    String rowsInOrder(int depth, boolean oneTask) {
        if (depth == 0) {
            return table();
        }
        String input = "(" + rowsInOrder(depth - 1, oneTask) + ") a";
        return oneTask && random.nextInt(3) == 0
                ? join(oneOf("SHUFFLE_HASH(a)", "SHUFFLE_HASH(b)", "SHUFFLE_MERGE(b)"), input)
                : streamed(input);
    }

    /** Chooses among tied rows of {@link #rowsInOrder}, and may order its result. */
    String choiceAmongTies(boolean oneTask) {
        String rows = "(" + rowsInOrder(random.nextInt(3), oneTask) + ")";
        String order = oneOf("kind", "tag DESC", "ts", "FLOOR(ts TO SECOND) DESC", "kind, ts");
        String window = " OVER (" + oneOf("", "PARTITION BY k ") + "ORDER BY " + order;
        String source =
                oneTask && random.nextInt(3) == 0
                        ? "(SELECT MIN(id) AS id, k, MIN(kind) AS kind, MAX(tag) AS tag, MAX(ts) AS ts FROM "
                                + rows
                                + " GROUP BY k, MOD(id, 5))"
                        : rows;
        return oneOf(
                        "SELECT id, tag FROM (SELECT *, ROW_NUMBER()%2$s) AS n FROM %1$s) WHERE n <= 2",
                        "SELECT id, LAG(id)%2$s), NTILE(4)%2$s) FROM %1$s",
                        "SELECT id, FIRST_VALUE(id)%2$s) FROM %1$s",
                        "SELECT id, SUM(id)%2$s ROWS 2 PRECEDING) FROM %1$s",
                        "SELECT id, tag FROM %1$s ORDER BY %3$s LIMIT 9 OFFSET 4",
                        "SELECT id, tag FROM %1$s ORDER BY %3$s",
                        "SELECT id, tag FROM %1$s LIMIT 9")
                .formatted(source, window, order);
    }

    private String table() {
        return "SELECT * FROM events_"
                + oneOf(SensitiveData.FORMATS.toArray(String[]::new))
                + oneOf("", "", " WHERE kind <> 3", " WHERE ts > " + MILLISECOND);
    }

    /** An operator through which Flink streams the rows of the input. */
    private String streamed(String input) {
        return switch (random.nextInt(8)) {
            case 0 ->
                    "SELECT id, k, kind, tag, "
                            + oneOf(
                                    "ts + INTERVAL '0.001' SECOND",
                                    "TO_TIMESTAMP('2024-01-01 00:00:00.001' || CAST(MOD(k, 3) AS STRING))")
                            + " AS ts, x FROM "
                            + input;
            case 1 ->
                    "SELECT * FROM "
                            + input
                            + " WHERE ts "
                            + oneOf(">", "<=", "<>")
                            + " "
                            + oneOf(MILLISECOND, "(SELECT MIN(ts) FROM kinds)");
            case 2 ->
                    "SELECT * FROM "
                            + input
                            + " WHERE "
                            + oneOf("", "NOT ")
                            + "EXISTS (SELECT 1 FROM kinds b WHERE "
                            + condition()
                            + ")";
            case 3 ->
                    "SELECT id, k, e AS kind, tag, ts, x FROM "
                            + input
                            + " CROSS JOIN UNNEST(ARRAY[kind, MOD(k, 12)]) AS u(e)";
            default -> join(oneOf("BROADCAST(b)", "BROADCAST(b)", "NEST_LOOP(b)"), input);
        };
    }

    private String join(String hint, String input) {
        return "SELECT /*+ %s */ a.id, a.k, a.kind, %s AS tag, %s AS ts, a.x FROM %s %sJOIN kinds b ON %s"
                .formatted(
                        hint,
                        oneOf("a.tag", "COALESCE(b.name, a.tag)"),
                        oneOf("a.ts", "a.ts", "COALESCE(b.ts, a.ts)"),
                        input,
                        oneOf("", "LEFT "),
                        condition());
    }

    private String condition() {
        return oneOf(
                "a.kind = b.kind",
                "a.kind = b.kind",
                "a.tag = b.tag",
                "a.kind = b.kind AND a.ts > b.ts",
                "a.kind = b.kind AND a.ts = b.ts",
                "a.ts = b.ts",
                "a.kind = b.kind AND (a.ts <= "
                        + MILLISECOND
                        + " AND b.name < 'n3' OR a.k > 30 AND b.name > 'n3')");
    }

    String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
