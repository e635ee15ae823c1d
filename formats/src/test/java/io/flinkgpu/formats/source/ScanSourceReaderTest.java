package io.flinkgpu.formats.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.service.Services;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.InputStatus;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Six tasks of one scan share two lanes. */
class ScanSourceReaderTest {
    private static final int SPLITS = 30;

    private final Services taskManager = new Services();
    private final UUID scan = UUID.randomUUID();
    private final Deque<ScanSplit> pending = new ArrayDeque<>();
    private final List<Task> tasks = new ArrayList<>();
    private boolean joins = true;

    @Test
    void tasksInTheLanesTakeTheSplitsOfThoseThatWait() {
        start(1 << 20);
        runToTheEnd();

        assertThat(tasks.get(0).splitSizes()).startsWith(1, 1, 3, 3);
        assertThat(tasks.subList(2, 6)).allMatch(task -> task.emitted.isEmpty());
    }

    @Test
    void splitsGoAloneToAStageThatFillsItsBatchesItself() {
        joins = false;
        start(1 << 20);
        runToTheEnd();

        assertThat(tasks.get(0).splitSizes()).hasSize(SPLITS / 2).containsOnly(1);
    }

    @Test
    void joinedSplitsStayWithinASize() {
        start(120 << 20);
        runToTheEnd();

        assertThat(tasks.get(0).splitSizes()).startsWith(1, 1, 2, 2);
    }

    @Test
    void workOnTheHostLetsEveryTaskIn() {
        start(1 << 20);
        tasks.forEach(Task::poll);
        assertThat(tasks.get(5).reader.isAvailable()).isNotDone();

        ScanLanes.open(taskManager, scan);
        runToTheEnd();

        assertThat(tasks)
                .allSatisfy(task -> assertThat(task.splitSizes()).isNotEmpty().containsOnly(1));
    }

    @Test
    void theOthersTakeOverWhenTheTasksInTheLanesFail() {
        start(1 << 20);
        tasks.forEach(Task::poll);
        for (int failed = 0; failed < 2; failed++) {
            ScanSourceReader reader = tasks.remove(0).reader;
            pending.addAll(reader.snapshotState(0));
            reader.close();
        }

        runToTheEnd();
    }

    @Test
    void splitsThatComeAtOnceAreNotAllJoined() {
        start(1 << 20);
        tasks.get(0).reader.addSplits(List.copyOf(pending));
        pending.clear();

        runToTheEnd();

        assertThat(tasks.get(0).splitSizes()).allMatch(size -> size <= 3);
    }

    @AfterEach
    void close() {
        tasks.forEach(task -> task.reader.close());
    }

    private void start(long splitBytes) {
        for (int number = 0; number < SPLITS; number++) {
            DataFile file = new DataFile(new Path("file:/data/" + number), splitBytes, 0);
            pending.add(
                    new ScanSplit(
                            number,
                            List.of(new FilePart(file, number, number + 1, 1, splitBytes))));
        }
        IntStream.range(0, 6).forEach(task -> tasks.add(new Task()));
    }

    private void runToTheEnd() {
        for (int round = 0; round < 4 * SPLITS; round++) {
            tasks.forEach(Task::poll);
        }
        assertThat(tasks).allMatch(task -> task.ended);
        assertThat(
                        tasks.stream()
                                .flatMap(task -> task.emitted.stream())
                                .flatMap(split -> split.parts().stream())
                                .map(FilePart::firstBlock))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, SPLITS).boxed().toList());
    }

    private final class Task implements ReaderOutput<ScanSplit> {
        private final ScanSourceReader reader =
                new ScanSourceReader(
                        () -> {}, this::answer, ScanLanes.join(taskManager, scan, 2), joins);
        private final List<ScanSplit> emitted = new ArrayList<>();
        private boolean ended;

        void poll() {
            ended =
                    ended
                            || reader.isAvailable().isDone()
                                    && reader.pollNext(this) == InputStatus.END_OF_INPUT;
        }

        private void answer() {
            if (pending.isEmpty()) {
                reader.notifyNoMoreSplits();
            } else {
                reader.addSplits(List.of(pending.remove()));
            }
        }

        List<Integer> splitSizes() {
            return emitted.stream().map(split -> split.parts().size()).toList();
        }

        @Override
        public void collect(ScanSplit split) {
            emitted.add(split);
        }

        @Override
        public void collect(ScanSplit split, long timestamp) {
            collect(split);
        }

        @Override
        public SourceOutput<ScanSplit> createOutputForSplit(String splitId) {
            return this;
        }

        @Override
        public void releaseOutputForSplit(String splitId) {}

        @Override
        public void emitWatermark(Watermark watermark) {}

        @Override
        public void markIdle() {}

        @Override
        public void markActive() {}
    }
}
