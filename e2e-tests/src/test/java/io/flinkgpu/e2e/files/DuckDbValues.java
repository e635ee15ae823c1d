package io.flinkgpu.e2e.files;

import java.util.List;
import java.util.Random;

/**
 * Seeded nested types, each with an expression of DuckDB's that gives values of it, with NULL and
 * empty ones at every level. Only shapes that Flink's reader takes are made: it fails on rows and
 * maps in arrays of arrays.
 */
final class DuckDbValues {
    /**
     * @param type as Flink declares it
     * @param value over a row's number, {@code i}
     */
    record Column(String type, String value) {}

    private static final List<Column> LEAVES =
            List.of(
                    new Column("BOOLEAN", "(%s %% 2 = 0)"),
                    new Column("TINYINT", "((%s %% 200)::INT - 100)::TINYINT"),
                    new Column("INT", "(%s %% 50)::INT"),
                    new Column("BIGINT", "(%s // 2)::BIGINT"),
                    new Column("DOUBLE", "(%s / 7)"),
                    new Column("DATE", "(DATE '1960-01-01' + (%s %% 30000)::INT)"),
                    new Column("DECIMAL(7, 2)", "(%s %% 9999 / 4 - 99)::DECIMAL(7, 2)"),
                    new Column("DECIMAL(15, 2)", "(%s %% 99999999 / 4 - 99)::DECIMAL(15, 2)"),
                    new Column("DECIMAL(30, 4)", "(-%s::DECIMAL(30, 4))"),
                    new Column("STRING", "repeat('é', (%s %% 4)::INT)"),
                    new Column("STRING", "(%s::VARCHAR)"),
                    new Column("BYTES", "encode(%s::VARCHAR)"));

    private final Random random;

    DuckDbValues(long seed) {
        this.random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
    }

    Column nested() {
        return nested(3, "i", 0);
    }

    /**
     * @param variables the row's number, and that of the element in each list around the value
     * @param arrays how many arrays are right around the value
     */
    private Column nested(int depth, String variables, int arrays) {
        String element = "e" + depth;
        String inner = variables + ", " + element;
        String each = " FOR %s IN range((%s %% 4)::INT)]".formatted(element, draw(variables));
        Column column =
                switch (arrays > 1 ? 0 : random.nextInt(3)) {
                    case 0 -> {
                        Column child = child(depth, inner, arrays + 1);
                        yield new Column("ARRAY<" + child.type + ">", "[" + child.value + each);
                    }
                    case 1 -> {
                        Column first = child(depth, variables, 0);
                        Column second = child(depth, variables, 0);
                        yield new Column(
                                "ROW<a%d %s, b%1$d %s>".formatted(depth, first.type, second.type),
                                "{'a%d': %s, 'b%1$d': %s}"
                                        .formatted(depth, first.value, second.value));
                    }
                    default -> {
                        Column child = child(depth, inner, 0);
                        yield new Column(
                                "MAP<STRING, " + child.type + ">",
                                "map_from_entries([('k' || "
                                        + element
                                        + ", "
                                        + child.value
                                        + ")"
                                        + each
                                        + ")");
                    }
                };
        return orNull(column, variables);
    }

    private Column child(int depth, String variables, int arrays) {
        if (depth > 1 && random.nextInt(3) > 0) {
            return nested(depth - 1, variables, arrays);
        }
        Column leaf = LEAVES.get(random.nextInt(LEAVES.size()));
        return orNull(new Column(leaf.type, leaf.value.formatted(draw(variables))), variables);
    }

    private Column orNull(Column column, String variables) {
        return new Column(
                column.type,
                "CASE WHEN %s %% 6 > 0 THEN %s END".formatted(draw(variables), column.value));
    }

    /** An expression for an unsigned number of 64 bits. */
    private String draw(String variables) {
        return "hash(" + variables + ", " + random.nextInt() + ")";
    }
}
