package io.flinkgpu.benchmarks.everyday;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.benchmarks.answer.RowOrder;
import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.Query;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/**
 * Reads the everyday benchmark's queries from the resource queries.sql, whose first lines describe
 * its layout.
 */
@Internal
public final class EverydayQueries {
    private static final SqlFile QUERIES = SqlFile.read("queries.sql", "query");
    private static final Pattern INSERT = Pattern.compile("(?s)INSERT OVERWRITE (\\w+) (.*)");
    private static final String FLINK = Contender.FLINK.toString();

    public static final List<String> NAMES = List.copyOf(QUERIES.sections().keySet());

    private EverydayQueries() {}

    /**
     * @param directory where an INSERT's table goes
     */
    static Query of(String name, Path directory) {
        checkArgument(
                NAMES.contains(name),
                "There is no everyday query %s: choose from %s",
                name,
                String.join(", ", NAMES));
        Map<String, String> parts = parts(QUERIES.section(name));
        String sql = requireNonNull(parts.get(FLINK));
        Map<Contender, String> spellings = new EnumMap<>(Contender.class);
        for (Contender contender : Contender.values()) {
            String spelling = parts.getOrDefault(contender.toString(), sql);
            if (!spelling.equals("none")) {
                spellings.put(contender, spelling);
            }
        }
        Optional<Query.Written> written = Optional.empty();
        Matcher insert = INSERT.matcher(sql);
        if (insert.matches()) {
            String table = insert.group(1);
            String folder = DataSet.escaped(directory.resolve(table));
            spellings.put(
                    Contender.DUCKDB,
                    "COPY (%s) TO '%s' (FORMAT parquet, PARTITION_BY dt, OVERWRITE)"
                            .formatted(insert.group(2), folder));
            spellings.put(
                    Contender.SPARK,
                    "DROP TABLE IF EXISTS %s;\nCREATE TABLE %s USING parquet PARTITIONED BY (dt) LOCATION '%s' AS %s"
                            .formatted(table, table, folder, insert.group(2)));
            written = Optional.of(new Query.Written(table, requireNonNull(parts.get("checksum"))));
        }
        return new Query(
                name,
                spellings,
                new Query.Expectation(
                        RowOrder.of(sql),
                        true,
                        Double.parseDouble(parts.getOrDefault("tolerance", "0")),
                        Optional.ofNullable(parts.get("reference")),
                        written),
                Map.of(),
                Optional.of(ZoneId.of(parts.getOrDefault("zone", "UTC"))));
    }

    /** The value of each line "-- key value", and the SQL under each line "-- key". */
    private static Map<String, String> parts(String section) {
        Map<String, String> parts = new HashMap<>();
        String key = FLINK;
        for (String line : section.lines().toList()) {
            String[] words = line.split(" ", 3);
            if (!words[0].equals("--")) {
                parts.merge(key, line, (before, next) -> before + "\n" + next);
            } else if (words.length == 3) {
                parts.put(words[1], words[2]);
            } else {
                key = words[1];
            }
        }
        return parts;
    }
}
