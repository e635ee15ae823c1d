package io.flinkgpu.e2e.random;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Tables of one file each, on which an answer depends on how Flink runs the query: microseconds
 * under a TIMESTAMP(3), NaN, and keys that repeat on both sides of a join.
 *
 * @param folder holds the files, and the warehouse of the Paimon catalog {@code lake}
 */
record SensitiveData(Path folder) {
    static final List<String> FORMATS = List.of("csv", "json", "parquet", "orc");

    private static final String EVENTS =
            "(id INT, k INT, kind INT, tag STRING, ts TIMESTAMP(%d), x DOUBLE)";
    private static final int ROWS = 400;

    void write() throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        List<String> events = new ArrayList<>();
        while (events.size() < ROWS) {
            String middle =
                    ",%d,%d,t%d,%s,"
                            .formatted(
                                    random.nextInt(40),
                                    random.nextInt(12),
                                    random.nextInt(12),
                                    time(random));
            events.add(events.size() + middle + random.nextInt(-99, 99));
            // After a row that is like it, a NaN is the first value of no group.
            if (random.nextInt(4) == 0) {
                events.add(events.size() + middle + "NaN");
            }
        }
        Files.write(folder.resolve("events_csv"), events);
        Files.write(
                folder.resolve("kinds"),
                IntStream.range(0, 14)
                        .mapToObj(i -> "%d,t%d,n%d,%s".formatted(i % 9, i % 9, i, time(random)))
                        .toList());
        Session writer =
                new Session(Cluster.STOCK_SHUFFLE, EngineKind.HOST, 1)
                        .set("table.gpu.enabled", "false");
        declare(writer, 6);
        FORMATS.stream()
                .skip(1)
                .forEach(
                        format ->
                                writer.execute(
                                        "INSERT INTO events_"
                                                + format
                                                + " SELECT * FROM events_csv"));
    }

    private static String time(SplittableRandom random) {
        return "2024-01-01 00:00:00.00%d%d00".formatted(random.nextInt(4), random.nextInt(3) * 4);
    }

    /** Declares {@code kinds}, {@code events_FORMAT} for each format, and the catalog. */
    Session declare(Session session, int precision) {
        FORMATS.forEach(
                format ->
                        session.execute(
                                table("events_" + format, EVENTS.formatted(precision), format)));
        return session.execute(
                        table(
                                "kinds",
                                "(kind INT, tag STRING, name STRING, ts TIMESTAMP(3))",
                                "csv"))
                .execute(
                        "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '"
                                + folder.resolve("lake").toUri()
                                + "')");
    }

    String table(String name, String columns, String format) {
        return "CREATE TABLE %s %s WITH ('connector' = 'filesystem', 'format' = '%s', 'path' = '%s')"
                .formatted(name, columns, format, folder.resolve(name));
    }
}
