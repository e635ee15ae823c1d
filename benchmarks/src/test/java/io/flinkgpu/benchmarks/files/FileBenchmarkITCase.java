package io.flinkgpu.benchmarks.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileBenchmarkITCase {
    @Tag("slow")
    @Test
    void runsEveryCaseAndFindsTheAnswersEqual(@TempDir Path data) throws Exception {
        System.setProperty("aws.disableEc2Metadata", "true");
        StringWriter text = new StringWriter();
        Map<String, String> options =
                Map.of(
                        "table.gpu.placement",
                        "always",
                        "taskmanager.memory.managed.size",
                        "512m",
                        "taskmanager.memory.network.min",
                        "128m",
                        "taskmanager.memory.network.max",
                        "128m",
                        "taskmanager.memory.framework.off-heap.batch-shuffle.size",
                        "32m",
                        "taskmanager.numberOfTaskSlots",
                        "2",
                        "parallelism.default",
                        "2");
        boolean sound =
                new FileBenchmark(
                                data,
                                0.001,
                                EnumSet.allOf(FileBenchmark.Case.class),
                                40,
                                Duration.ofMillis(1),
                                1,
                                Duration.ofMinutes(5),
                                options)
                        .run(new PrintWriter(text));
        assertThat(sound).as(text.toString()).isTrue();
        for (FileBenchmark.Case name : FileBenchmark.Case.values()) {
            assertThat(text.toString())
                    .containsPattern("(?m)^" + name + "( +[0-9.]+){5} +(host|cudf)");
        }
        assertThat(text.toString()).contains("40 files take", "times the bytes");
        assertThat(data.resolve("copies/lineitem_parquet_40").toFile().list())
                .filteredOn(name -> name.startsWith("part"))
                .hasSize(40);
    }
}
