package io.flinkgpu.benchmarks.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.IntConsumer;
import org.apache.flink.annotation.Internal;

/**
 * One Parquet file of a benchmark's table, which knows how to generate itself. A {@link DataSet}
 * writes its parts in parallel.
 */
@Internal
public interface DataPart {
    String tableName();

    /** Among the table's files, from 1. */
    int number();

    /** About how many rows the file gets. */
    long expectedRows();

    /** Writes the file, telling {@code progress} of each run of rows. */
    void write(Path directory, IntConsumer progress) throws IOException;

    default Path file(Path directory) {
        return directory.resolve(tableName()).resolve(number() + ".parquet");
    }
}
