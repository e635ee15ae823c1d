package io.flinkgpu.e2e.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.e2e.harness.Cluster;
import io.flinkgpu.e2e.harness.Session;
import io.flinkgpu.runtime.engine.EngineKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A query sees a file that has replaced another of the same length and time. */
class ReplacedFileITCase {
    private static final String COUNT = "SELECT COUNT(*) FROM t WHERE id = 2";

    private final Session session = new Session(Cluster.GPU_SHUFFLE, EngineKind.HOST, 1);
    @TempDir Path folder;

    @Test
    void isNotPrunedByTheOldFooter() throws Exception {
        byte[] before = fileOf(1);
        byte[] after = fileOf(2);
        assertThat(after).hasSameSizeAs(before);
        Path file = folder.resolve("t");
        create("t");

        Files.setLastModifiedTime(Files.write(file, before), FileTime.fromMillis(1000));
        assertThat(session.queryOnEngine(COUNT).rows()).containsExactly("0");
        Files.setLastModifiedTime(Files.write(file, after), FileTime.fromMillis(1000));

        assertThat(session.plan(COUNT)).contains("GpuScan");
        assertThat(session.queryOnEngine(COUNT).rows())
                .containsExactly("2")
                .isEqualTo(session.queryOnStockFlink(COUNT).rows());
        Session.assertNoLeaks();
    }

    private byte[] fileOf(int id) throws Exception {
        create("t" + id);
        session.execute("INSERT INTO t%d VALUES (%1$d), (%1$d)".formatted(id));
        return Files.readAllBytes(folder.resolve("t" + id).toFile().listFiles()[0].toPath());
    }

    /** Checksums take a varying number of bytes. */
    private void create(String table) {
        session.execute(
                "CREATE TABLE %s (id INT) WITH ('connector' = 'filesystem', 'format' = 'parquet', 'parquet.page.write-checksum.enabled' = 'false', 'path' = '%s')"
                        .formatted(table, folder.resolve(table)));
    }
}
