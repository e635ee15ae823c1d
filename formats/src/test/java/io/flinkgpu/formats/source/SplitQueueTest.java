package io.flinkgpu.formats.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.core.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SplitQueueTest {
    private static final List<String> TASK_MANAGERS = List.of("a:1", "a:2", "b:1", "b:2");
    private static final int BLOCKS = 1600;
    private static final long MB = 1 << 20;

    private final Random random = new Random(1);

    /** By chance alone, a quarter of the blocks would go to the same place. */
    @ParameterizedTest
    @CsvSource({"1, 64", "200, 64", "200, 32", "1600, 64"})
    void mostBlocksGoWhereTheyWentBefore(int files, int laterBlockMegabytes) {
        Map<String, String> first = scan(splits(files, 64 * MB));
        Map<String, String> second = scan(splits(files, laterBlockMegabytes * MB));

        assertThat(first).hasSize(BLOCKS);
        assertThat(second.keySet()).isEqualTo(first.keySet());
        assertThat(first.entrySet().stream().filter(second.entrySet()::contains).count())
                .isGreaterThan(BLOCKS * 8 / 10);
    }

    @Test
    void oneTaskManagerCanTakeAllAndGetsMuchLargerSplitsFirst() {
        List<FilePart> parts = new ArrayList<>();
        for (int file = 0; file < 30; file++) {
            parts.add(new FilePart(file(file), 0, 1, 1, (256 * MB) << (2 * (file % 3))));
        }
        SplitQueue queue = new SplitQueue();
        queue.addAll(SplitPolicy.BETWEEN_FILES.bundle(parts, 4));
        queue.addAll(List.of(queue.removeFor("a:1"), queue.removeFor("a:2")));

        List<FilePart> taken = new ArrayList<>();
        while (!queue.isEmpty()) {
            taken.addAll(queue.removeFor("a:1").parts());
        }
        assertThat(taken)
                .containsExactlyInAnyOrderElementsOf(parts)
                .isSortedAccordingTo((one, next) -> Long.compare(next.bytes(), one.bytes()));
    }

    private static DataFile file(int number) {
        return new DataFile(new Path("file:/data/part-" + number), 1, 0);
    }

    private static List<ScanSplit> splits(int files, long blockBytes) {
        List<FilePart> parts = new ArrayList<>();
        for (int number = 0; number < files; number++) {
            DataFile file = file(number);
            for (int block = 0; block < BLOCKS / files; block++) {
                parts.add(new FilePart(file, block, block + 1, 1, blockBytes));
            }
        }
        return SplitPolicy.BETWEEN_BLOCKS.bundle(parts, 16);
    }

    /** Who gets each block, if the TaskManagers ask in a random order. */
    private Map<String, String> scan(List<ScanSplit> splits) {
        SplitQueue queue = new SplitQueue();
        queue.addAll(splits);
        Map<String, String> readers = new HashMap<>();
        while (!queue.isEmpty()) {
            String taskManager = TASK_MANAGERS.get(random.nextInt(TASK_MANAGERS.size()));
            queue.removeFor(taskManager).parts().stream()
                    .flatMap(part -> part.blocks(block -> 1))
                    .map(block -> block.file().path() + " " + block.firstBlock())
                    .forEach(block -> assertThat(readers.put(block, taskManager)).isNull());
        }
        return readers;
    }
}
