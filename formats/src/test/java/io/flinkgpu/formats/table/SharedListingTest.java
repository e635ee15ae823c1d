package io.flinkgpu.formats.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.scan.ScanTable;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedListingTest {
    @TempDir Path folder;

    @Test
    void aLaterScanGetsTheFilesOfTheFirstAndANewRunGetsNewOnes() throws Exception {
        ScanTable table = FileTable.of(new org.apache.flink.core.fs.Path(folder.toUri()));
        UUID group = UUID.randomUUID();
        ScanTable keys = new SharedListing(table, group);
        ScanTable rows = new SharedListing(table, group);
        Files.writeString(folder.resolve("old"), "1");

        ScanTable first = InstantiationUtil.clone(keys);
        assertThat(names(first)).containsExactly("old");
        Files.move(folder.resolve("old"), folder.resolve("new"));

        assertThat(names(InstantiationUtil.clone(rows))).containsExactly("old");
        assertThat(names(new SharedListing(table, UUID.randomUUID()))).containsExactly("new");
        assertThat(names(first)).containsExactly("new");
        assertThat(names(InstantiationUtil.clone(rows))).containsExactly("new");
        Reference.reachabilityFence(first);
    }

    private static List<String> names(ScanTable table) {
        return table.list().stream().map(file -> file.path().getName()).toList();
    }
}
