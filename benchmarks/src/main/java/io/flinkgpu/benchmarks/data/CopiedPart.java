package io.flinkgpu.benchmarks.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntConsumer;

/**
 * A data file that is made by copying a generated file with another Parquet writer, so that a
 * benchmark can run on that writer's layout of the same rows. The generated files are in {@code
 * source}.
 */
record CopiedPart(DataPart original, Path source, DataSet.Copier copier) implements DataPart {
    @Override
    public String tableName() {
        return original.tableName();
    }

    @Override
    public int number() {
        return original.number();
    }

    @Override
    public long expectedRows() {
        return original.expectedRows();
    }

    @Override
    public Path file(Path directory) {
        return original.file(directory);
    }

    @Override
    public void write(Path directory, IntConsumer progress) throws IOException {
        Files.createDirectories(file(directory).getParent());
        copier.copy(tableName(), file(source), file(directory));
        progress.accept(Math.toIntExact(expectedRows()));
    }
}
