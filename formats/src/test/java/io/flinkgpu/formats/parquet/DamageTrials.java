package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.orc.OrcScan;
import io.flinkgpu.formats.orc.StripeFilter;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.TestTables;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.memory.EngineLostException;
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
 * The process in which {@link DamagedPagesTest} reads damaged files. A lost GPU stays lost for the
 * life of a process, so this one ends after the first loss.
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
        /** With an error that names the file. The process goes on with the host engine. */
        GPU_LOST,
        ONLY_FLINK_FAILS,
        OTHER_ROWS,
        ERROR_NAMES_NO_FILE,
        /** The intact file no longer gives its rows, or no longer on the engine. */
        ENGINE_HARMED,
        HANGS,
        PROCESS_ENDS;

        /** Without checksums, a GPU can miss damage, read it in its own way, or be lost to it. */
        boolean isFault(boolean damageIsNoticed) {
            return compareTo(damageIsNoticed ? GPU_LOST : ERROR_NAMES_NO_FILE) >= 0;
        }

        boolean needsNewProcess() {
            return this == FLINK_HANGS || this == GPU_LOST || compareTo(ENGINE_HARMED) >= 0;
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
                        reads.read(reads.intact, context);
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
            if (!(outcome == Outcome.GPU_LOST ? hostReadsIntactFile() : readsIntactFile())) {
                outcome = Outcome.ENGINE_HARMED;
            }
        } catch (RuntimeException | AssertionError e) {
            outcome = Outcome.ENGINE_HARMED;
            note(e);
        }
        Files.delete(file);
        System.out.println(REPORT + outcome + " " + detail);
        if (outcome.needsNewProcess()) {
            Runtime.getRuntime().halt(1);
        }
    }

    private boolean readsIntactFile() {
        long onHost = context.hostEvaluatedRows();
        return read(intact, context).equals(intactRows) && context.hostEvaluatedRows() == onHost;
    }

    private boolean hostReadsIntactFile() {
        try (TestContext host = TestContext.host()) {
            return read(intact, host).equals(intactRows);
        }
    }

    private Outcome compare(Path file) {
        List<String> expected = stockRows(file);
        System.out.println(REPORT + FLINK_DONE);
        List<String> rows;
        try {
            rows = read(file, context);
        } catch (RuntimeException | OutOfMemoryError | AssertionError e) {
            note(e);
            boolean lost = context.engine().isFatal(e);
            Class<? extends RuntimeException> kind =
                    lost ? EngineLostException.class : FileReadException.class;
            if (ExceptionUtils.findThrowable(e, kind)
                    .filter(named -> named.getMessage().contains(file.toString()))
                    .isEmpty()) {
                return Outcome.ERROR_NAMES_NO_FILE;
            }
            if (lost) {
                return Outcome.GPU_LOST;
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

    private List<String> read(Path file, TestContext task) {
        FlinkFormatScan stock = stockScan(file);
        FileScan scan =
                subject.isOrc()
                        ? new OrcScan(stock, Map.of(), StripeFilter.NONE)
                        : new ParquetScan(
                                stock.table(), stock.columns(), RowGroupFilter.NONE, false);
        return TestTables.comparable(TestTables.read(scan, scan.open(task), task));
    }

    private FlinkFormatScan stockScan(Path file) {
        return TestTables.scan(
                file,
                DamageableFile.TYPE,
                DamageableFile.TYPE.getFieldNames(),
                TestTables.options(subject.format()));
    }
}
