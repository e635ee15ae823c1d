package io.flinkgpu.benchmarks.run;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The output table of a benchmark's INSERT, which is read back to check what was written. It is
 * deleted before each run, so that no earlier run's files can pass the check.
 */
final class WrittenTable implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WrittenTable.class);
    private static final Duration CHECK_LIMIT = Duration.ofHours(1);

    private final Path directory;
    private final Query.Written written;

    WrittenTable(Path directory, Query.Written written) {
        this.directory = directory;
        this.written = written;
        try {
            delete();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot empty the table " + written.table() + " in " + directory, e);
        }
    }

    /** The INSERT's outcome, with DuckDB's checksum of the files as its answer. */
    Outcome readBack(Outcome insert) {
        if (!(insert instanceof Outcome.Finished done)) {
            return insert;
        }
        try (DuckDbRunner duckDb = new DuckDbRunner(directory, List.of(written.table()))) {
            return done.withAnswerOf(duckDb.run(written.checksum(), CHECK_LIMIT));
        } catch (IllegalStateException unreadable) {
            return new Outcome.Failed(unreadable);
        }
    }

    /** A cancelled job may still be writing, which should not end the benchmark. */
    @Override
    public void close() {
        try {
            delete();
        } catch (IOException e) {
            LOG.warn(
                    "Cannot delete the table {} in {}: {}",
                    written.table(),
                    directory,
                    e.toString());
        }
    }

    private void delete() throws IOException {
        FileUtils.deleteDirectory(directory.resolve(written.table()).toFile());
    }
}
