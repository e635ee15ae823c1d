package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.orc.OrcScan;
import io.flinkgpu.formats.orc.StripeFilter;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.StockScan;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The process in which {@link DamagedPagesTest} reads damaged files. A fatal CUDA error lasts for
 * the life of a process, so this one ends at the first.
 */
final class DamageTrials {
    /** Starts the lines that are meant for the test. Each has an outcome and a detail. */
    static final String REPORT = "trial: ";

    /** The first report, once the engine has read an intact file. */
    static final String STARTED = "started";

    /** Comes before each outcome, once Flink's reader has finished. */
    static final String FLINK_DONE = "Flink is done";

    enum Outcome {
        SAME_ROWS,
        BOTH_FAIL,
        /** With an error that names the file, which is damaged after all. */
        ONLY_WE_FAIL,
        /** Flink's reader of ORC can loop for ever, which leaves nothing to compare with. */
        FLINK_HANGS,
        ONLY_FLINK_FAILS,
        OTHER_ROWS,
        ERROR_NAMES_NO_FILE,
        FATAL_CUDA_ERROR,
        /** The intact file no longer gives its rows, or no longer on the engine. */
        ENGINE_HARMED,
        HANGS,
        PROCESS_ENDS;

        boolean isFault() {
            return compareTo(ONLY_FLINK_FAILS) >= 0;
        }

        boolean losesProcess() {
            return compareTo(FATAL_CUDA_ERROR) >= 0;
        }
    }

    private final TestContext context;
    private final DamageableFile subject;
    private final Path intact;
    private final List<String> intactRows;

    /** The damage of the current trial, and the errors that it has caused. */
    private String detail = "";

    private DamageTrials(TestContext context, DamageableFile subject, Path folder)
            throws IOException {
        this.context = context;
        this.subject = subject;
        this.intact = folder.resolve(subject.toString());
        this.intactRows = TestTables.comparable(TestTables.stockRows(stockScan(intact)));
    }

    /**
     * @param args the engine, the folder of the intact files, the seed, the trials for each file,
     *     and the number of the first trial, counted over all files
     */
    public static void main(String[] args) throws IOException {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        TestContext context =
                EngineKind.valueOf(args[0]) == EngineKind.CUDF
                        ? TestContext.cudf()
                        : TestContext.host();
        Path folder = Path.of(args[1]);
        Random seeds = new Random(Long.parseLong(args[2]));
        int trials = Integer.parseInt(args[3]);
        int first = Integer.parseInt(args[4]);
        int number = 0;
        for (DamageableFile subject : DamageableFile.all()) {
            DamageTrials reads = null;
            for (int i = 0; i < trials; i++, number++) {
                Random random = new Random(seeds.nextLong());
                if (number >= first) {
                    reads = reads == null ? new DamageTrials(context, subject, folder) : reads;
                    if (number == first) {
                        reads.read(reads.intact);
                        System.out.println(REPORT + STARTED);
                    }
                    reads.run(folder.resolve("damaged-" + number), random);
                }
            }
        }
        context.close();
        System.exit(0);
    }

    private void run(Path file, Random random) throws IOException {
        detail = subject.flipBit(intact, file, random);
        Outcome outcome;
        try {
            outcome = compare(file);
            if (!readsIntactFile()) {
                outcome = Outcome.ENGINE_HARMED;
            }
        } catch (RuntimeException | AssertionError e) {
            outcome =
                    context.engine().isFatal(e) ? Outcome.FATAL_CUDA_ERROR : Outcome.ENGINE_HARMED;
            note(e);
        }
        Files.delete(file);
        System.out.println(REPORT + outcome + " " + detail);
        if (outcome.losesProcess()) {
            Runtime.getRuntime().halt(1);
        }
    }

    private boolean readsIntactFile() {
        long onHost = context.hostEvaluatedRows();
        return read(intact).equals(intactRows) && context.hostEvaluatedRows() == onHost;
    }

    private Outcome compare(Path file) {
        List<String> expected = stockRows(file);
        System.out.println(REPORT + FLINK_DONE);
        List<String> rows;
        try {
            rows = read(file);
        } catch (RuntimeException | OutOfMemoryError | AssertionError e) {
            note(e);
            if (context.engine().isFatal(e)) {
                throw e;
            }
            if (ExceptionUtils.findThrowable(e, FileReadException.class)
                    .filter(named -> named.getMessage().contains(file.toString()))
                    .isEmpty()) {
                return Outcome.ERROR_NAMES_NO_FILE;
            }
            return expected == null ? Outcome.BOTH_FAIL : Outcome.ONLY_WE_FAIL;
        }
        if (expected == null) {
            return Outcome.ONLY_FLINK_FAILS;
        }
        return rows.equals(expected) ? Outcome.SAME_ROWS : Outcome.OTHER_ROWS;
    }

    /** Null if Flink's reader fails. */
    private @Nullable List<String> stockRows(Path file) {
        try {
            return TestTables.comparable(TestTables.stockRows(stockScan(file)));
        } catch (IOException | RuntimeException | OutOfMemoryError | AssertionError e) {
            note(e);
            return null;
        }
    }

    private void note(Throwable error) {
        detail += "; " + error.toString().lines().findFirst().orElse("");
    }

    private List<String> read(Path file) {
        StockScan stock = stockScan(file);
        FileScan scan =
                subject.isOrc()
                        ? new OrcScan(stock, Map.of(), StripeFilter.NONE)
                        : new ParquetScan(
                                stock.table(), stock.columns(), RowGroupFilter.NONE, false);
        return TestTables.comparable(TestTables.read(scan, scan.open(context), context));
    }

    private StockScan stockScan(Path file) {
        return TestTables.scan(
                file,
                DamageableFile.TYPE,
                DamageableFile.TYPE.getFieldNames(),
                TestTables.options(subject.format()));
    }
}
