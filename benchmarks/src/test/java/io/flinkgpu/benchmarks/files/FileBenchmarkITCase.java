package io.flinkgpu.benchmarks.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.internal.column.columnindex.BoundaryOrder;
import org.apache.parquet.io.LocalInputFile;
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
                                true,
                                options)
                        .run(new PrintWriter(text));
        assertThat(sound).as(text.toString()).isTrue();
        for (FileBenchmark.Case name : FileBenchmark.Case.values()) {
            assertThat(text.toString())
                    .containsPattern("(?m)^" + name + "( +[0-9.]+){5} +(host|cudf)")
                    .contains("\n" + name + ": planning");
        }
        assertThat(text.toString())
                .contains(
                        "small takes",
                        "times as long as csv-lenient",
                        "times the bytes",
                        "Pass 1, all scans:");
        assertThat(Files.readString(data.resolve("copies/lineitem_csv_16_header/part-00000.csv")))
                .startsWith("l_orderkey,")
                .containsOnlyOnce("\nand so on\"");
        assertThat(data.resolve("copies/lineitem_json_40_tiny/dt=2026-06-01/hr=03").toFile().list())
                .hasSize(10);
        try (ParquetFileReader sorted =
                ParquetFileReader.open(new LocalInputFile(data.resolve("lineitem/1.parquet")))) {
            assertThat(
                            sorted.readColumnIndex(sorted.getRowGroups().get(0).getColumns().get(0))
                                    .getBoundaryOrder())
                    .isEqualTo(BoundaryOrder.ASCENDING);
        }
        assertThat(data.resolve("copies/lineitem_parquet_40").toFile().list())
                .filteredOn(name -> name.startsWith("part"))
                .hasSize(40);
    }
}
