package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.formats.parquet.DamageTrials.Outcome;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.testing.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A flipped bit in a page never ends a process or holds a task for ever, and every error names the
 * file. With checksums, or on the host engine, it also gives the rows of Flink's reader or an
 * error, and the engine still works afterwards. Other processes do the reading, since a GPU that is
 * lost stays lost for its process.
 */
class DamagedPagesTest {
    private static final long SEED = Long.getLong("flinkgpu.test.seed", 1);

    /** A kind of file is given up once it has cost so many processes. */
    private static final int MAX_LOSSES = Integer.getInteger("flinkgpu.test.damage.losses", 1);

    private static final String DECODE_TIMEOUT = "4s";
    private static final int START_SECONDS = 120;
    private static final int TRIAL_SECONDS = Integer.getInteger("flinkgpu.test.damage.seconds", 15);

    @TempDir Path folder;

    @Test
    void onHost() throws Exception {
        run(EngineKind.HOST, Integer.getInteger("flinkgpu.test.damage.trials", 10));
    }

    @Test
    @Tag("gpu")
    void onCudf() throws Exception {
        TestContext.assumeGpu();
        run(EngineKind.CUDF, Integer.getInteger("flinkgpu.test.damage.trials", 25));
    }

    private void run(EngineKind engine, int trials) throws Exception {
        List<DamageableFile> subjects = DamageableFile.all();
        for (DamageableFile subject : subjects) {
            subject.write(folder.resolve(subject.toString()));
        }
        List<String> tallies = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        Child child = null;
        try {
            for (int file = 0; file < subjects.size(); file++) {
                Map<Outcome, Integer> tally = new EnumMap<>(Outcome.class);
                int losses = 0;
                for (int i = 0; i < trials && losses < MAX_LOSSES; i++) {
                    int number = file * trials + i;
                    child = child == null ? new Child(engine, trials, number) : child;
                    String report = child.nextOutcome();
                    Outcome outcome = Outcome.valueOf(report.split(" ", 2)[0]);
                    tally.merge(outcome, 1, Integer::sum);
                    String line = subjects.get(file) + ", trial " + number + ": " + report;
                    if (outcome.isFault(
                            subjects.get(file).checksums() || engine == EngineKind.HOST)) {
                        faults.add(line);
                        System.out.println("fault: " + line);
                    } else if (outcome == Outcome.GPU_LOST) {
                        System.out.println("loss: " + line);
                    }
                    if (outcome.needsNewProcess()) {
                        child.close();
                        child = null;
                        losses++;
                    }
                }
                tallies.add("tally: %-42s %s".formatted(subjects.get(file), tally));
                System.out.println(tallies.get(file));
            }
            if (child != null) {
                assertThat(child.next(TRIAL_SECONDS))
                        .as("the end of the process, which checks for leaks")
                        .isEqualTo(Outcome.PROCESS_ENDS + " with status 0");
            }
        } finally {
            if (child != null) {
                child.close();
            }
        }
        assertThat(faults.size())
                .as("faults with the seed %d%n%s%n", SEED, String.join("\n", tallies))
                .isZero();
    }

    /** Runs {@link DamageTrials} from one trial on. */
    private final class Child implements AutoCloseable {
        private final Process process;

        /** Takes the native libraries that cuDF unpacks, which a killed process leaves behind. */
        private final Path scratch = Files.createTempDirectory(folder, "scratch");

        private final BlockingQueue<String> reports = new LinkedBlockingQueue<>();

        Child(EngineKind engine, int trials, int first) throws IOException, InterruptedException {
            Path log = folder.resolve("log-" + first);
            process =
                    new ProcessBuilder(
                                    Path.of(System.getProperty("java.home"), "bin", "java")
                                            .toString(),
                                    "-Xmx1g",
                                    "--add-opens=java.base/java.nio=ALL-UNNAMED",
                                    "-Djava.io.tmpdir=" + scratch,
                                    "-D" + GpuOptions.DECODE_TIMEOUT.key() + "=" + DECODE_TIMEOUT,
                                    "-XX:ErrorFile=" + log + ".crash",
                                    "-cp",
                                    System.getProperty("java.class.path"),
                                    DamageTrials.class.getName(),
                                    engine.name(),
                                    folder.toString(),
                                    String.valueOf(SEED),
                                    String.valueOf(trials),
                                    String.valueOf(first))
                            .redirectError(log.toFile())
                            .start();
            Thread listener = new Thread(this::listen);
            listener.setDaemon(true);
            listener.start();
            if (!next(START_SECONDS).equals(DamageTrials.STARTED)) {
                close();
                throw new AssertionError("The trials do not start:\n" + Files.readString(log));
            }
        }

        private void listen() {
            process.inputReader()
                    .lines()
                    .filter(line -> line.startsWith(DamageTrials.REPORT))
                    .forEach(line -> reports.add(line.substring(DamageTrials.REPORT.length())));
            reports.add(
                    Outcome.PROCESS_ENDS + " with status " + process.onExit().join().exitValue());
        }

        String nextOutcome() throws InterruptedException {
            String report = next(TRIAL_SECONDS);
            if (report.equals(Outcome.HANGS.name())) {
                return Outcome.FLINK_HANGS.name();
            }
            return report.equals(DamageTrials.FLINK_DONE) ? next(TRIAL_SECONDS) : report;
        }

        String next(int seconds) throws InterruptedException {
            String report = reports.poll(seconds, TimeUnit.SECONDS);
            return report == null ? Outcome.HANGS.name() : report;
        }

        @Override
        public void close() {
            // Unlike the process itself, its handle leaves the listener's stream open.
            process.toHandle().destroyForcibly();
            process.onExit().join();
            FileUtils.deleteDirectoryQuietly(scratch.toFile());
        }
    }
}
