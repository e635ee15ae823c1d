package io.flinkgpu.benchmarks.lakehouse;

import io.flinkgpu.benchmarks.data.DataPart;
import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.benchmarks.run.Query;
import io.flinkgpu.benchmarks.run.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FileUtils;

/**
 * Loads tables from a workload's generated files into a folder beside them, once.
 *
 * @param writer names who runs the statements, and is a part of the folder's name
 * @param runner runs each statement of a workload in turn, and throws if one fails
 */
@Internal
public record Warehouse(String writer, Consumer<Workload> runner) {
    /**
     * The same queries over copies of the tables in a format. DuckDB and Spark go on reading the
     * generated files.
     */
    public Workload copy(Workload source, TableFormat format) {
        Path folder = folder(source, format.toString());
        List<String> ddl = new ArrayList<>(source.flinkDdl());
        ddl.addAll(format.open(folder));
        List<String> inserts = new ArrayList<>();
        for (String table : source.tables()) {
            ddl.add(format.createLike(table, table, folder));
            inserts.add("INSERT INTO %s.%s SELECT * FROM %2$s".formatted(format.database(), table));
        }
        load(source, folder, ddl, inserts);
        ddl.add("USE " + format.database());
        return new Workload(
                source.name() + " in " + format,
                source.scale(),
                source.directory(),
                source.tables(),
                ddl,
                source.queries(),
                source.mayFallBack());
    }

    Path folder(Workload source, String name) {
        return source.directory().resolve(name + "-by-" + writer).resolve("warehouse");
    }

    /** Runs the statements unless an earlier run has finished them. */
    void load(Workload source, Path folder, List<String> ddl, List<String> inserts) {
        Workload loading =
                new Workload(
                        source.name(),
                        source.scale(),
                        source.directory(),
                        source.tables(),
                        List.copyOf(ddl),
                        inserts.stream().map(insert -> new Query(insert, insert)).toList(),
                        true);
        Path parent = folder.resolveSibling(".").normalize();
        new DataSet(
                        source.name() + " for " + parent.getFileName(),
                        source.scale(),
                        List.of(new Load(String.valueOf(folder.getFileName()), loading, runner)))
                .generate(parent);
    }

    /** All the tables count as one part, whose file only marks that they are finished. */
    private record Load(String tableName, Workload statements, Consumer<Workload> runner)
            implements DataPart {
        @Override
        public int number() {
            return 1;
        }

        @Override
        public long expectedRows() {
            return 1;
        }

        @Override
        public Path file(Path directory) {
            return directory.resolve(tableName).resolve("_LOADED");
        }

        @Override
        public void write(Path directory, IntConsumer progress) throws IOException {
            FileUtils.deleteDirectory(directory.resolve(tableName).toFile());
            Files.createDirectories(directory.resolve(tableName));
            runner.accept(statements);
            Files.createFile(file(directory));
        }
    }
}
