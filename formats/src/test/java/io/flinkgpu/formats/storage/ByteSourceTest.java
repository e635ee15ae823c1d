package io.flinkgpu.formats.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Random;
import org.apache.flink.core.fs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ByteSourceTest {
    private final byte[] content = new byte[600_000];
    private Path path;

    @BeforeEach
    void write(@TempDir java.nio.file.Path folder) throws IOException {
        new Random(1).nextBytes(content);
        path = new Path(Files.write(folder.resolve("two words"), content).toString());
    }

    @ParameterizedTest(name = "local {0}")
    @ValueSource(booleans = {true, false})
    void readsRangesInAnyOrder(boolean local) throws IOException {
        try (ByteSource source =
                local
                        ? Storage.open(new DataFile(path, content.length, 0))
                        : new StreamByteSource(path.getFileSystem().open(path))) {
            assertThat(source.stream(1000, 590_000, 400_000).readAllBytes())
                    .isEqualTo(Arrays.copyOfRange(content, 1000, 590_000));
            assertThat(source.stream(3, 10, 2).readAllBytes())
                    .isEqualTo(Arrays.copyOfRange(content, 3, 10));
            assertThatThrownBy(() -> source.read(content.length - 1, ByteBuffer.allocate(2)))
                    .isInstanceOf(EOFException.class);
        }
    }

    @Test
    void noticesThatALocalFileChanged() {
        assertThatThrownBy(() -> Storage.open(new DataFile(path, 5, 0)))
                .hasMessageContaining("changed");
    }
}
