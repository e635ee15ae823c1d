package io.flinkgpu.formats.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.flinkgpu.formats.statistics.ParquetStatistics;
import io.flinkgpu.formats.statistics.TableStatistics;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NestedStatisticsTest {
    @Test
    void summarizesFlatColumnsAndWeighsNestedOnes(@TempDir Path folder) throws IOException {
        new Fixture(
                        "required group r {required int64 id; required binary text;} required int32 id;")
                .dictionaryBytes(0)
                .writeRandom(folder.resolve("a"), 1000, 400);

        TableStatistics statistics = ParquetStatistics.of(Fixture.table(folder)).orElseThrow();

        assertThat(statistics.rowCount()).isEqualTo(1000);
        assertThat(statistics.columns().get("id").max()).isEqualByComparingTo("999");
        assertThat(statistics.columns().get("r").averageLength()).isCloseTo(213, within(15.0));
    }
}
