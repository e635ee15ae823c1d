package io.flinkgpu.formats.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.step.StepContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only a stage on a GPU leaves its lanes shut, so this gives Flink's scheduler one that does. */
@Timeout(120)
class ScanLanesITCase {
    private static final int TASKS = ScanLanes.DEVICE_LANES + 3;
    private static final int FILES = 200;
    private static final String READ = "read";

    @ParameterizedTest
    @CsvSource({"9, -1", "7, -1", "2, -1", "9, 0", "9, 100", "9, 199", "2, 100"})
    void everyPartIsReadOnce(int slots, int failingFile) throws Exception {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "execution.runtime-mode", "batch",
                                "pipeline.object-reuse", "true",
                                "rest.bind-address", "127.0.0.1",
                                "restart-strategy.type", "fixed-delay",
                                "restart-strategy.fixed-delay.delay", "0"));
        config.setString("restart-strategy.fixed-delay.attempts", String.valueOf(TASKS));
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(config);
        environment.setParallelism(TASKS);
        environment
                .fromSource(
                        new ScanSource(
                                new ManyFiles(), UUID.randomUUID(), SplitPolicy.BETWEEN_BLOCKS),
                        WatermarkStrategy.noWatermarks(),
                        "scan",
                        TypeInformation.of(ScanSplit.class))
                .map(new Stage(failingFile))
                .sinkTo(new DiscardingSink<>());

        try (MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(config)
                                .setCommonBindAddress("127.0.0.1")
                                .withRandomPorts()
                                .setNumSlotsPerTaskManager(slots)
                                .build())) {
            cluster.start();
            List<Integer> read =
                    cluster.executeJobBlocking(environment.getStreamGraph().getJobGraph())
                            .getAccumulatorResult(READ);

            assertThat(read)
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, FILES).boxed().toList());
        }
    }

    private record ManyFiles() implements FileScan {
        @Override
        public List<FilePart> listParts() {
            long bytes = 32 << 20;
            return IntStream.range(0, FILES)
                    .mapToObj(number -> new DataFile(new Path("file:/data/" + number), bytes, 0))
                    .map(file -> new FilePart(file, 0, 1, 1, bytes))
                    .toList();
        }

        @Override
        public Sharing sharing() {
            return Sharing.FEW_TASKS;
        }

        @Override
        public Reader open(StepContext context) {
            throw new UnsupportedOperationException("The files do not exist");
        }
    }

    /** Notes the files that it is given. A first attempt fails at one of them. */
    private static final class Stage extends RichMapFunction<ScanSplit, Integer> {
        private final int failingFile;
        private final ListAccumulator<Integer> read = new ListAccumulator<>();

        Stage(int failingFile) {
            this.failingFile = failingFile;
        }

        @Override
        public void open(OpenContext context) {
            getRuntimeContext().addAccumulator(READ, read);
        }

        @Override
        public Integer map(ScanSplit split) throws IOException, InterruptedException {
            for (FilePart part : split.parts()) {
                int file = Integer.parseInt(part.file().path().getName());
                if (file == failingFile
                        && getRuntimeContext().getTaskInfo().getAttemptNumber() == 0) {
                    throw new IOException("Injected");
                }
                read.add(file);
                // Keeps the scan going until the other tasks have started.
                Thread.sleep(20);
            }
            return split.number();
        }
    }
}
