package io.flinkgpu.formats.parquet.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.parquet.Fixture;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetFootersTest {
    private final Fixture fixture = new Fixture("required int32 id;");
    @TempDir Path folder;

    @Test
    void keepsTheFooterOfAListedFile() throws IOException {
        Path file = fixture.write(folder.resolve("a"), 5, List::of);
        DataFile first = listed(file);
        assertThat(ParquetFooters.read(first)).isSameAs(ParquetFooters.read(first));
        fixture.write(file, 250, List::of);
        assertThat(ParquetFooters.read(listed(file)).getBlocks()).hasSize(3);
    }

    @Test
    void readsManyInTheirOrder() throws IOException {
        for (int rows = 10; rows < 30; rows++) {
            fixture.write(folder.resolve("part" + rows), rows, List::of);
        }
        assertThat(ParquetFooters.readAll(Fixture.table(folder).list()))
                .extracting(footer -> footer.getBlocks().get(0).getRowCount())
                .isEqualTo(LongStream.range(10, 30).boxed().toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 100})
    void namesATruncatedFile(int length) throws IOException {
        Path file = fixture.write(folder.resolve("cut"), 100, List::of);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), length));
        assertFails(file, "truncated");
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MAX_VALUE, -1, 40})
    void namesAFileWithAWrongFooterLength(int length) throws IOException {
        Path file = fixture.write(folder.resolve("wrong"), 100, List::of);
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(bytes.length - 8, length);
        Files.write(file, bytes);
        assertFails(file, "footer");
    }

    /** A list of 100 million structs: as the second field, and within a list of six "bytes". */
    @ParameterizedTest
    @ValueSource(strings = {"29fc80c2d72f", "496319fc80c2d72f00"})
    void allocatesNothingForAListThatTheFooterOnlyClaims(String footer) throws IOException {
        Path file = fixture.write(folder.resolve("claims"), 100, List::of);
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int start = bytes.length - 8 - buffer.getInt(bytes.length - 8);
        buffer.put(start, HexFormat.of().parseHex(footer));
        Files.write(file, bytes);
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        long before = threads.getCurrentThreadAllocatedBytes();

        assertFails(file, "footer");
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(64 << 20);
    }

    private static void assertFails(Path file, String phrase) {
        assertThatThrownBy(() -> ParquetFooters.read(listed(file)))
                .isInstanceOf(FileReadException.class)
                .hasMessageContainingAll(file.toString(), phrase);
    }

    private static DataFile listed(Path file) {
        return Fixture.table(file).list().get(0);
    }
}
