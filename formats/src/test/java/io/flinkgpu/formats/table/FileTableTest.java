package io.flinkgpu.formats.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.files.FileReadException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTableTest {
    @TempDir java.nio.file.Path folder;

    @Test
    void recursesAndSkipsHiddenNames() throws IOException {
        create("b", "a.bak", "deep/er/c", ".hidden", "_SUCCESS", "_temporary/d");
        assertThat(names(FileTable.of(root()))).containsExactly("a.bak", "b", "c");
    }

    @Test
    void matchesThePatternAgainstFilesOnly() throws IOException {
        create("a.parquet", "a.txt", "deep/b.parquet", "_temporary/c.parquet");
        assertThat(names(new FileTable(root(), List.of(), null, "", ".*\\.parquet")))
                .containsExactly("a.parquet", "b.parquet");
    }

    @Test
    void listsOnlyTheRemainingPartitions() throws IOException {
        create("k=a%2Fb/one", "k=c/two", "k=none/three");
        assertThat(names(partitioned(null))).containsExactly("one", "two", "three");
        assertThat(
                        names(
                                partitioned(
                                        List.of(
                                                Map.of("k", "a/b"),
                                                Collections.singletonMap("k", null)))))
                .containsExactly("one", "three");
        assertThat(names(partitioned(List.of()))).isEmpty();
    }

    @Test
    void refusesAFileOutsideThePartitions() throws IOException {
        create("k=a/one", "stray");
        assertThatThrownBy(partitioned(null)::list)
                .isInstanceOf(FileReadException.class)
                .hasMessageContaining("partition key k");
    }

    @Test
    void aMissingFolderIsEmptyOnlyIfPartitioned() {
        folder = folder.resolve("absent");
        assertThat(partitioned(null).list()).isEmpty();
        assertThatThrownBy(FileTable.of(root())::list)
                .hasMessageContaining("absent")
                .hasCauseInstanceOf(FileNotFoundException.class);
    }

    @Test
    void partitionsThatWerePlannedHaveToBeThere() throws IOException {
        create("t/k=a/one", "t/k=two%20words/two");
        java.nio.file.Path moved = folder.resolve("moved");
        folder = folder.resolve("t");
        FileTable planned = partitioned(null).withPartitionsFound();
        assertThat(names(planned)).containsExactly("one", "two");

        Files.move(folder, moved);

        assertThatThrownBy(planned::list)
                .isInstanceOf(FileReadException.class)
                .hasMessageContaining("listing failed");
    }

    private FileTable partitioned(List<Map<String, String>> partitions) {
        return new FileTable(root(), List.of("k"), partitions, "none", null);
    }

    private Path root() {
        return new Path(folder.toString());
    }

    private void create(String... names) throws IOException {
        for (String name : names) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.writeString(folder.resolve(name), name);
        }
    }

    private static List<String> names(FileTable table) {
        return table.list().stream().map(file -> file.path().getName()).toList();
    }
}
