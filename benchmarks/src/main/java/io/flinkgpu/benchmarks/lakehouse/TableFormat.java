package io.flinkgpu.benchmarks.lakehouse;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.benchmarks.data.DataSet;
import io.flinkgpu.compat.Reflection;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.flink.annotation.Internal;

/**
 * The table formats that a benchmark can store its tables in, each with the SQL that declares such
 * a table. All three use Parquet files with Zstandard, which is the default of Paimon and Iceberg.
 */
@Internal
public enum TableFormat {
    PARQUET,
    PAIMON,
    ICEBERG;

    /** The database, with its catalog, that {@link #open} makes. */
    String database() {
        return this + "_catalog.bench";
    }

    /**
     * The statements that give a session the {@link #database} in a folder.
     *
     * @throws IllegalArgumentException if the connector is not on the classpath
     */
    List<String> open(Path warehouse) {
        String folder = ", 'warehouse' = 'file://" + DataSet.escaped(warehouse) + "'";
        String options =
                switch (this) {
                    case PARQUET -> "'type' = 'generic_in_memory'";
                    case PAIMON -> needing("org.apache.paimon", "paimon-flink-2.2:2.0.0") + folder;
                    case ICEBERG ->
                            needing("org.apache.iceberg", "iceberg-flink-runtime-2.1:1.11.0")
                                    + ", 'catalog-type' = 'hadoop'"
                                    + folder;
                };
        return List.of(
                "CREATE CATALOG %s_catalog WITH (%s)".formatted(this, options),
                "CREATE DATABASE IF NOT EXISTS " + database());
    }

    private String needing(String group, String artifact) {
        checkArgument(
                Reflection.findClass(group + ".Snapshot", getClass().getClassLoader()).isPresent(),
                "The table format %s needs its connector: get %s:%s from Maven Central, and name its jar in FLINK_GPU_CLASSPATH",
                this,
                group,
                artifact);
        return "'type' = '" + this + "'";
    }

    /** Declares a table of the {@link #database}, with the columns of another. */
    String createLike(String table, String model, Path warehouse) {
        String options =
                this == PARQUET
                        ? "WITH ('connector' = 'filesystem', 'format' = 'parquet', 'parquet.compression' = 'zstd', 'path' = '%s')"
                                .formatted(DataSet.escaped(warehouse.resolve(table)))
                        : "";
        return "CREATE TABLE IF NOT EXISTS %s.%s %s LIKE %s (EXCLUDING OPTIONS)"
                .formatted(database(), table, options, model);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
