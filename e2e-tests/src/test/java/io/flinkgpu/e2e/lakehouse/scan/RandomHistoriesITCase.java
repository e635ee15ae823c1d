package io.flinkgpu.e2e.lakehouse.scan;

import io.flinkgpu.e2e.harness.OnEachEngine;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.e2e.lakehouse.scan.Lake.Format;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Changes a table at random, and compares a query with stock Flink after each change. The
 * properties {@code flinkgpu.test.seed} and {@code flinkgpu.test.changes} give other and longer
 * histories.
 */
@OnEachEngine
class RandomHistoriesITCase {
    private static final long SEED = Long.getLong("flinkgpu.test.seed", 1);
    private static final int CHANGES = Integer.getInteger("flinkgpu.test.changes", 12);
    private static final int IDS = 400;

    @Parameter private EngineKind engine;
    @TempDir private Path warehouse;

    private Random random;
    private Lake lake;

    /** The columns beside the key and the partition, and whether each has been widened. */
    private final Map<String, Boolean> numbers = new LinkedHashMap<>(Map.of("c0", false));

    private int names = 1;

    private enum Change {
        UPSERT,
        INSERT,
        DELETE,
        COMPACT,
        ADD_COLUMN,
        RENAME_COLUMN,
        DROP_COLUMN,
        WIDEN_COLUMN
    }

    @AfterEach
    void nothingLeaks() throws InterruptedException {
        Session.assertNoLeaks();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "PAIMON  | 'bucket' = '2', 'target-file-size' = '1kb'",
                "PAIMON  | 'bucket' = '1', 'deletion-vectors.enabled' = 'true'",
                "ICEBERG | 'format-version' = '2'",
                "ICEBERG | 'format-version' = '3'"
            })
    void everyStateReadsAsOnStockFlink(Format format, String options) throws Exception {
        random = new Random(31 * SEED + options.hashCode());
        lake =
                new Lake(format, engine, warehouse)
                        .execute(
                                "CREATE TABLE t (id INT, part INT, name STRING, c0 INT%s WITH (%s)"
                                        .formatted(
                                                format == Format.PAIMON
                                                        ? ", PRIMARY KEY (id, part) NOT ENFORCED) PARTITIONED BY (part)"
                                                        : ")",
                                                options));
        List<Change> history = new ArrayList<>();
        for (int step = 0; step < CHANGES; step++) {
            // Every other change is one of rows, so that each schema gets files.
            Change change =
                    step == 0
                            ? Change.INSERT
                            : Change.values()[
                                    random.nextInt(step % 2 == 0 ? 3 : Change.values().length)];
            history.add(change);
            apply(change, format);
            try {
                lake.assertAccelerated(query());
            } catch (AssertionError e) {
                throw new AssertionError("With the seed " + SEED + ", after " + history, e);
            }
        }
    }

    private void apply(Change change, Format format) throws Exception {
        String column = anyNumber();
        switch (change) {
            case ADD_COLUMN -> add("c" + names++);
            case RENAME_COLUMN -> {
                String name = "c" + names++;
                lake.execute("ALTER TABLE t RENAME %s TO %s".formatted(column, name));
                numbers.put(name, numbers.remove(column));
            }
            case DROP_COLUMN -> {
                // The name comes back for another column.
                lake.execute("ALTER TABLE t DROP " + column);
                add(column);
            }
            case WIDEN_COLUMN -> {
                lake.execute("ALTER TABLE t MODIFY %s BIGINT".formatted(column));
                numbers.put(column, true);
            }
            default -> {
                if (format == Format.PAIMON) {
                    changeRows(change, new PaimonEdits(lake, "t"));
                } else {
                    changeRows(change, new IcebergEdits(lake, "t"));
                }
            }
        }
    }

    private void add(String column) {
        lake.execute("ALTER TABLE t ADD %s INT".formatted(column));
        numbers.put(column, false);
    }

    private void changeRows(Change change, PaimonEdits table) throws Exception {
        lake.execute("ALTER TABLE t SET ('file.format' = '%s')".formatted(anyFileFormat()));
        if (change == Change.COMPACT) {
            table.compact();
        } else {
            table.write(
                    change == Change.DELETE
                            ? RowKind.DELETE
                            : change == Change.UPSERT ? RowKind.UPDATE_AFTER : RowKind.INSERT,
                    rows());
        }
    }

    private void changeRows(Change change, IcebergEdits table) throws Exception {
        table.table()
                .updateProperties()
                .set(Format.ICEBERG.fileFormatOption, anyFileFormat())
                .commit();
        List<Map<String, Object>> rows = rows();
        switch (change) {
            case COMPACT -> table.compact();
            case DELETE -> table.deletePositions(position -> random.nextInt(4) == 0);
            case UPSERT -> {
                table.deleteEqual(List.of("id"), rows);
                table.append(rows);
            }
            default -> {
                table.append(rows);
                if (table.table().spec().isUnpartitioned()) {
                    table.table().updateSpec().addField("part").commit();
                }
            }
        }
    }

    private String anyFileFormat() {
        return random.nextInt(3) == 0 ? "orc" : "parquet";
    }

    /** Some of the ids in a range, so that files overlap in all ways. */
    private List<Map<String, Object>> rows() {
        int from = random.nextInt(IDS / 2);
        return random.ints(1 + random.nextInt(IDS), from, from + 1 + random.nextInt(IDS))
                .distinct()
                .mapToObj(this::row)
                .toList();
    }

    private Map<String, Object> row(int id) {
        Map<String, Object> row =
                new HashMap<>(
                        Map.of("id", id, "part", id % 2, "name", "name " + random.nextInt(5)));
        numbers.forEach(
                (column, wide) -> {
                    if (random.nextInt(5) > 0) {
                        row.put(
                                column,
                                wide
                                        ? (Object) (random.nextInt(100) * (long) Integer.MAX_VALUE)
                                        : (Object) random.nextInt(100));
                    }
                });
        return row;
    }

    private String anyNumber() {
        return List.copyOf(numbers.keySet()).get(random.nextInt(numbers.size()));
    }

    private String query() {
        return switch (random.nextInt(5)) {
            case 0 ->
                    "SELECT id, name FROM t WHERE %s > %d"
                            .formatted(anyNumber(), random.nextInt(100));
            case 1 ->
                    "SELECT %s FROM t WHERE id < %d AND part = 1"
                            .formatted(anyNumber(), random.nextInt(IDS));
            case 2 ->
                    "SELECT name, COUNT(*) FROM t WHERE %s IS NULL GROUP BY name"
                            .formatted(anyNumber());
            default -> "SELECT * FROM t";
        };
    }
}
