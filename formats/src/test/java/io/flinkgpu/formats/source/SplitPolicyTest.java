package io.flinkgpu.formats.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitPolicyTest {
    private static final long MEGABYTE = 1 << 20;

    static List<FilePart> parts(String name, int count, long rows, long bytes) {
        DataFile file = new DataFile(new Path("/table/" + name), count * bytes, 7);
        return IntStream.range(0, count)
                .mapToObj(block -> new FilePart(file, block, block + 1, rows, bytes))
                .toList();
    }

    @ParameterizedTest(name = "{0} parts of {1} rows and {2} MB")
    @CsvSource({
        "0, 0, 0, 1",
        "5, 1000, 0, 1",
        "12, 250000, 1, 6",
        "100, 500000, 1, 16",
        "100, 1000, 30, 47",
        "1, 90000000, 900, 1",
        "1000, 1000, 100, 128"
    })
    void infersParallelism(int count, long rows, long megabytes, int expected) {
        assertThat(
                        SplitPolicy.BETWEEN_BLOCKS.parallelism(
                                parts("a", count, rows, megabytes * MEGABYTE), 128))
                .isEqualTo(expected);
    }

    @Test
    void bundlesSmallFiles() {
        List<FilePart> parts =
                IntStream.range(0, 100)
                        .mapToObj(file -> parts("f" + file, 1, 10, 100).get(0))
                        .toList();
        assertThat(SplitPolicy.BETWEEN_BLOCKS.bundle(parts, 2))
                .extracting(split -> split.parts().size())
                .containsExactly(50, 50);
    }

    @Test
    void splitsALargeFileAndPutsTheLargestSplitFirst() {
        List<FilePart> parts = new ArrayList<>(parts("a", 40, 1000, 20 * MEGABYTE));
        parts.addAll(parts("b", 1, 1000, 500 * MEGABYTE));
        parts.remove(5);
        List<ScanSplit> splits = SplitPolicy.BETWEEN_BLOCKS.bundle(parts, 4);

        assertThat(splits)
                .hasSizeGreaterThan(8)
                .extracting(split -> -split.parts().stream().mapToLong(FilePart::bytes).sum())
                .isSorted();
        assertThat(
                        splits.stream()
                                .flatMap(split -> split.parts().stream())
                                .flatMap(SplitPolicyTest::blocks))
                .containsExactlyInAnyOrderElementsOf(
                        parts.stream().flatMap(SplitPolicyTest::blocks).toList());
    }

    @Test
    void keepsEachFileWholeWhereItsOrderCounts() {
        List<FilePart> parts = new ArrayList<>(parts("a", 40, 1000, 20 * MEGABYTE));
        parts.addAll(parts("b", 30, 1000, 20 * MEGABYTE));
        parts.remove(5);

        assertThat(SplitPolicy.BETWEEN_FILES.parallelism(parts, 128)).isEqualTo(2);
        assertThat(SplitPolicy.BETWEEN_FILES.bundle(parts, 2))
                .extracting(
                        split -> split.parts().stream().flatMap(SplitPolicyTest::blocks).toList())
                .containsExactly(
                        parts.stream().limit(39).flatMap(SplitPolicyTest::blocks).toList(),
                        parts.stream().skip(39).flatMap(SplitPolicyTest::blocks).toList());
    }

    private static Stream<String> blocks(FilePart part) {
        return IntStream.range(part.firstBlock(), part.endBlock())
                .mapToObj(block -> part.file().path() + "#" + block);
    }
}
