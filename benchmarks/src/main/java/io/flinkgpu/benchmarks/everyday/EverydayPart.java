package io.flinkgpu.benchmarks.everyday;

import io.flinkgpu.benchmarks.data.DataPart;
import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.data.DuckDbWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * One Parquet file of the everyday benchmark's data, which DuckDB generates with the queries in
 * data.sql.
 *
 * @param number the day of the month for events, and 1 for the other tables
 */
record EverydayPart(String tableName, int number, long expectedRows, long eventsPerDay)
        implements DataPart {
    static final String EVENTS = "events";
    static final int DAYS = 30;

    /** The files of all tables, those that take longest first. */
    static List<EverydayPart> all(long eventsPerDay) {
        List<EverydayPart> parts = new ArrayList<>();
        for (int day = 1; day <= DAYS; day++) {
            parts.add(new EverydayPart(EVENTS, day, eventsPerDay, eventsPerDay));
        }
        parts.add(new EverydayPart("users", 1, 2 * eventsPerDay, eventsPerDay));
        parts.add(new EverydayPart("products", 1, 200_000, eventsPerDay));
        parts.add(new EverydayPart("calendar", 1, DAYS, eventsPerDay));
        return parts;
    }

    @Override
    public Path file(Path directory) {
        Path table = directory.resolve(tableName);
        return (tableName.equals(EVENTS)
                        ? table.resolve("dt=" + LocalDate.of(2026, 6, number))
                        : table)
                .resolve("part.parquet");
    }

    @Override
    public void write(Path directory, IntConsumer progress) throws IOException {
        SqlFile recipe = SqlFile.read("data.sql", "table");
        Files.createDirectories(file(directory).getParent());
        DuckDbWriter.run(
                (recipe.preamble() + recipe.section(tableName))
                        .replace("${ROWS}", eventsPerDay + "::BIGINT")
                        .replace("${DAY}", String.valueOf(number))
                        .replace("${FILE}", DataSet.escaped(file(directory))));
        progress.accept(Math.toIntExact(expectedRows));
    }
}
