package io.flinkgpu.formats.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.table.FileTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileCacheTest {
    /** By this clock, every file changed long ago. */
    private static final Clock LATER = Clock.offset(Clock.systemUTC(), Duration.ofHours(1));

    private final AtomicInteger loads = new AtomicInteger();
    private final FileCache<String> cache = cache(this::load, LATER);
    @TempDir Path folder;
    private Path file;

    @BeforeEach
    void writeFile() throws IOException {
        file = write(folder.resolve("a"), "old");
    }

    @Test
    void readsAnUnchangedFileOnce() throws IOException {
        write(folder.resolve("b"), "other");
        for (int listing = 0; listing < 3; listing++) {
            List<DataFile> files = list(folder);
            assertThat(cache.getAll(List.of(files.get(1), files.get(0), files.get(1))))
                    .containsExactly("other", "old", "other");
        }
        assertThat(loads).hasValue(2);
    }

    @Test
    void noticesAFileThatIsOverwritten() throws IOException {
        assertThat(cache.get(listed(file))).isEqualTo("old");
        FileTime before = changeTime(file);
        do {
            write(file, "new");
        } while (changeTime(file).equals(before));
        assertThat(cache.get(listed(file))).isEqualTo("new");
    }

    @Test
    void noticesAFileThatIsMovedOverAnother() throws IOException {
        Path next = write(folder.resolve("b"), "new");
        assertThat(cache.get(listed(file))).isEqualTo("old");
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        assertThat(cache.get(listed(file))).isEqualTo("new");
    }

    @Test
    void forgetsWhatItReadWhileALinkPointedElsewhere() throws IOException {
        Path next = write(folder.resolve("b"), "new");
        Path link = Files.createSymbolicLink(folder.resolve("link"), file);
        FileCache<String> racing =
                cache(
                        listed -> {
                            if (loads.get() == 0) {
                                point(link, next);
                            }
                            return load(listed);
                        },
                        LATER);
        assertThat(racing.get(listed(link))).isEqualTo("new");
        point(link, file);
        assertThat(racing.get(listed(link))).isEqualTo("old");
    }

    @Test
    void keepsAFileThatHasJustChangedForOneListingOnly() throws IOException {
        FileCache<String> early =
                cache(
                        this::load,
                        Clock.fixed(changeTime(file).toInstant().plusSeconds(2), ZoneOffset.UTC));
        DataFile first = listed(file);
        early.getAll(List.of(first, first));
        early.get(first);
        assertThat(loads).hasValue(1);
        early.get(listed(file));
        assertThat(loads).hasValue(2);
    }

    @Test
    void keepsAFileWithoutAVersionForOneListingOnly() {
        FileCache<String> remote = cache(listed -> "load " + loads.incrementAndGet(), LATER);
        org.apache.flink.core.fs.Path path = new org.apache.flink.core.fs.Path("other:/a");
        DataFile first = new DataFile(path, 3, 0);
        assertThat(remote.get(first)).isEqualTo(remote.get(first)).isEqualTo("load 1");
        assertThat(remote.get(new DataFile(path, 3, 0))).isEqualTo("load 2");
    }

    @Test
    void givesNothingOfAFileThatCannotBeOpened() throws IOException {
        cache.get(listed(file));
        DataFile again = listed(file);
        Files.delete(file);
        assertThatThrownBy(() -> cache.get(again)).isInstanceOf(UncheckedIOException.class);
    }

    private static FileCache<String> cache(Function<DataFile, String> loader, Clock clock) {
        return new FileCache<>(loader, String::length, 1000, clock);
    }

    private String load(DataFile listed) {
        loads.incrementAndGet();
        try {
            return Files.readString(Path.of(listed.path().getPath()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void point(Path link, Path target) {
        try {
            Files.delete(link);
            Files.createSymbolicLink(link, target);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every file gets the same modification time. */
    private static Path write(Path path, String text) throws IOException {
        return Files.setLastModifiedTime(Files.writeString(path, text), FileTime.fromMillis(1000));
    }

    private static FileTime changeTime(Path path) throws IOException {
        return (FileTime) Files.getAttribute(path, "unix:ctime");
    }

    private static DataFile listed(Path path) {
        return list(path).get(0);
    }

    private static List<DataFile> list(Path path) {
        return FileTable.of(new org.apache.flink.core.fs.Path(path.toUri())).list();
    }
}
