package io.flinkgpu.e2e.lakehouse.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.lakehouse.sink.Library.Format;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table that needs the connector's own writer keeps it, and EXPLAIN says why. */
class LakehouseSinkReasonsTest {
    @TempDir Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    ICEBERG | (id INT PRIMARY KEY NOT ENFORCED)                                        | has a primary key
                    ICEBERG | (id INT) WITH ('write.format.default' = 'orc')                           | files are ORC
                    ICEBERG | (id INT) WITH ('write.parquet.compression-codec' = 'gzip')               | the codec GZIP
                    ICEBERG | (id INT) WITH ('write.parquet.compression-level' = '9')                  | a compression level
                    ICEBERG | (id INT) WITH ('write.parquet.bloom-filter-enabled.column.id' = 'true')  | bloom-filter-enabled
                    ICEBERG | (id INT) WITH ('write-parallelism' = '1')                                | write-parallelism
                    ICEBERG | (id INT) PARTITIONED BY (id) WITH ('write.distribution-mode' = 'range')  | by range
                    ICEBERG | (id INT, u BINARY(4))                                                    | the column u of type BINARY(4)
                    ICEBERG | (`a b` INT) WITH ('write.metadata.metrics.column.a b' = 'none')          | rename the column a b
                    PAIMON  | (id INT PRIMARY KEY NOT ENFORCED, s STRING)                              | has a primary key
                    PAIMON  | (id INT) WITH ('bucket' = '2', 'bucket-key' = 'id')                      | has buckets
                    PAIMON  | (id INT) WITH ('file.format' = 'orc')                                    | files are orc
                    PAIMON  | (id INT) WITH ('file.compression' = 'lz4')                               | the codec LZ4
                    PAIMON  | (id INT) WITH ('file-index.bloom-filter.columns' = 'id')                 | have indexes
                    PAIMON  | (id INT) WITH ('row-tracking.enabled' = 'true')                          | tracks its rows
                    PAIMON  | (id INT) WITH ('ignore-delete' = 'true')                                 | ignores deletions
                    PAIMON  | (x DOUBLE) WITH ('metadata.stats-dense-store' = 'false')                 | has floats
                    PAIMON  | (id INT) WITH ('clustering.columns' = 'id')                              | clustering.columns
                    PAIMON  | (id INT) WITH ('sink.parallelism' = '1')                                 | sink.parallelism
                    """)
    void namesWhatTheTableAsksFor(Format format, String definition, String reason) {
        Warehouse lake = new Warehouse(format, EngineKind.HOST, folder);
        lake.session.execute("CREATE TABLE ours " + definition);

        assertStays(lake, reason);
    }

    @ParameterizedTest
    @CsvSource({
        "ICEBERG, table.exec.iceberg.use-v2-sink, true",
        "PAIMON, table.exec.sink.type-length-enforcer, TRIM_PAD"
    })
    void namesWhatTheSessionAsksFor(Format format, String option, String value) {
        Warehouse lake = new Warehouse(format, EngineKind.HOST, folder);
        lake.session.set(option, value).execute("CREATE TABLE ours (c VARCHAR(3))");

        assertStays(lake, option);
    }

    private static void assertStays(Warehouse lake, String reason) {
        assertThat(lake.session.plan("INSERT INTO ours SELECT * FROM ours"))
                .doesNotContain("GpuSink")
                .containsPattern("Sink.* stays on Flink: .*\\Q" + reason + "\\E");
    }
}
