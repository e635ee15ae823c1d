package io.flinkgpu.benchmarks.data;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.apache.flink.annotation.Internal;

/**
 * Generates the tables of a benchmark at one scale as Parquet files, on every core, unless they are
 * there already.
 *
 * <p>A manifest in the directory names the scale from the start, and gets the files' sizes only
 * when all are written. Data counts as finished while the files match those sizes.
 */
@Internal
public record DataSet(String benchmark, double scale, List<? extends DataPart> parts) {
    private static final String MANIFEST = "manifest.txt";
    private static final String LOCK = ".lock";

    /** File locks keep other processes out, but not other threads. */
    private static final Object GENERATING = new Object();

    /** Writes the rows of one of a table's files anew. */
    public interface Copier {
        void copy(String table, Path from, Path to) throws IOException;
    }

    /** The same tables as another writer makes them from the finished ones in {@code source}. */
    public DataSet copiedFrom(Path source, Copier copier) {
        return new DataSet(
                benchmark,
                scale,
                parts.stream().map(part -> new CopiedPart(part, source, copier)).toList());
    }

    /**
     * Fills the directory with a folder for each table, unless it holds finished data already.
     *
     * @throws IllegalArgumentException if the directory holds another scale, or tables that came
     *     from elsewhere
     * @throws UncheckedIOException if the files cannot be written
     */
    public void generate(Path directory) {
        synchronized (GENERATING) {
            generateAlone(directory);
        }
    }

    private void generateAlone(Path directory) {
        try {
            if (isFinished(directory)) {
                return;
            }
            Files.createDirectories(directory);
            try (FileChannel lock =
                    FileChannel.open(
                            directory.resolve(LOCK),
                            StandardOpenOption.CREATE,
                            StandardOpenOption.WRITE)) {
                lock.lock();
                if (!isFinished(directory)) {
                    checkWritable(directory);
                    writeManifest(directory, List.of(heading()));
                    writeParts(directory);
                    writeManifest(directory, describeFiles(directory));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot generate " + benchmark + " in " + directory + ": " + e.getMessage(), e);
        }
    }

    /** Where the data is kept unless the user names a place. */
    public Path defaultDirectory() {
        String cache = System.getenv("XDG_CACHE_HOME");
        Path root =
                cache == null || cache.isEmpty()
                        ? Path.of(System.getProperty("user.home"), ".cache")
                        : Path.of(cache);
        return root.resolve("flink-gpu").resolve(shortName(benchmark, scale));
    }

    /** A name for files, such as tpch-sf10. */
    public static String shortName(String benchmark, double scale) {
        return benchmark.replace("-", "").replace(' ', '-').toLowerCase(Locale.ROOT)
                + "-sf"
                + scaleText(scale);
    }

    /** The scale and the size of each file of the data in a directory. */
    public static String manifest(Path directory) throws IOException {
        return Files.readString(directory.resolve(MANIFEST));
    }

    /** Flink's CREATE TABLE statement for a table under the directory. */
    public static String ddl(String table, String columns, Path directory) {
        return "CREATE TABLE %s (%s) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'path' = '%s')"
                .formatted(table, columns, escaped(directory.resolve(table)));
    }

    /** The absolute path, to go between the quotes of a string in SQL. */
    public static String escaped(Path path) {
        return path.toAbsolutePath().toString().replace("'", "''");
    }

    /** The scale as people write it, such as 0.01 or 10. */
    public static String scaleText(double scale) {
        return BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString();
    }

    private boolean isFinished(Path directory) throws IOException {
        Path manifest = directory.resolve(MANIFEST);
        return Files.exists(manifest)
                && Files.readAllLines(manifest).equals(describeFiles(directory));
    }

    private void checkWritable(Path directory) throws IOException {
        Path manifest = directory.resolve(MANIFEST);
        if (Files.exists(manifest)) {
            String found = Files.readString(manifest).lines().findFirst().orElse("");
            checkArgument(
                    found.equals(heading()),
                    "%s says \"%s\", not \"%s\": choose another data directory, or delete this one",
                    manifest,
                    found,
                    heading());
            return;
        }
        for (String table : parts.stream().map(DataPart::tableName).distinct().toList()) {
            checkArgument(
                    !Files.exists(directory.resolve(table)),
                    "%s did not come from this generator: choose an empty data directory",
                    directory.resolve(table));
        }
    }

    private String heading() {
        return benchmark + " at scale " + scaleText(scale);
    }

    private List<String> describeFiles(Path directory) throws IOException {
        List<String> lines = new ArrayList<>(List.of(heading()));
        for (DataPart part : parts) {
            Path file = part.file(directory);
            lines.add(
                    directory.relativize(file)
                            + " "
                            + (Files.exists(file) ? Files.size(file) : -1));
        }
        return lines;
    }

    private static void writeManifest(Path directory, List<String> lines) throws IOException {
        Path draft = Files.write(directory.resolve(MANIFEST + ".draft"), lines);
        Files.move(draft, directory.resolve(MANIFEST), StandardCopyOption.ATOMIC_MOVE);
    }

    private void writeParts(Path directory) throws IOException {

        ExecutorService threads =
                Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        try (ProgressBar bar =
                progressBar(parts.stream().mapToLong(DataPart::expectedRows).sum())) {
            CompletionService<Path> written = new ExecutorCompletionService<>(threads);
            for (DataPart part : parts) {
                written.submit(
                        () -> {
                            part.write(directory, bar::stepBy);
                            return part.file(directory);
                        });
            }
            for (int i = 0; i < parts.size(); i++) {
                written.take().get();
            }
            bar.stepTo(bar.getMax());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (ExecutionException e) {
            throw new IOException(String.valueOf(e.getCause()), e.getCause());
        } finally {
            threads.shutdownNow();
            awaitWriters(threads);
        }
    }

    /** No writer may outlive the lock, even when the caller is interrupted. */
    private static void awaitWriters(ExecutorService threads) {
        boolean interrupted = Thread.interrupted();
        while (!threads.isTerminated()) {
            try {
                threads.awaitTermination(1, TimeUnit.MINUTES);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private ProgressBar progressBar(long rows) {
        ProgressBarBuilder bar =
                new ProgressBarBuilder()
                        .setTaskName("Generating " + heading())
                        .setInitialMax(rows)
                        .setUnit("k rows", 1000)
                        .setStyle(ProgressBarStyle.ASCII);
        if (System.console() == null) {
            // A log gets a line now and then in place of carriage returns.
            bar.setUpdateIntervalMillis(10_000)
                    .setConsumer(new DelegatingProgressBarConsumer(System.err::println, 100));
        }
        return bar.build();
    }
}
