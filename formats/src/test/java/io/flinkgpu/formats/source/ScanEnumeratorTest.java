package io.flinkgpu.formats.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScanEnumeratorTest {
    private static final List<FilePart> THREE_SPLITS =
            SplitPolicyTest.parts("a b", 3, 1000, 200 << 20);

    private final Coordinator coordinator = new Coordinator();

    @Test
    void answersEachRequestOnceTheListingIsDone() {
        ScanEnumerator enumerator = start(new PendingSplits(null));
        enumerator.handleSplitRequest(1, null);
        assertThat(coordinator.events).isEmpty();
        coordinator.listing.run();
        List.of(0, 0, 1, 0).forEach(subtask -> enumerator.handleSplitRequest(subtask, null));
        assertThat(coordinator.events)
                .containsExactly("0 to 1", "1 to 0", "2 to 0", "end to 1", "end to 0");
    }

    @Test
    void handsOutTheSplitsOfAFailedSubtaskAgain() {
        ScanEnumerator enumerator = start(new PendingSplits(null));
        coordinator.listing.run();
        enumerator.handleSplitRequest(0, null);
        enumerator.addSplitsBack(List.copyOf(coordinator.assigned), 0);
        enumerator.handleSplitRequest(1, null);
        assertThat(coordinator.events).containsExactly("0 to 0", "0 to 1");
    }

    @ParameterizedTest(name = "speculative execution: {0}")
    @ValueSource(booleans = {false, true})
    void aTaskManagerGetsTheSameSplitWhicheverTaskRunsThere(boolean speculative) {
        List<FilePart> parts = SplitPolicyTest.parts("a b c d e f g h", 3, 1000, 200 << 20);
        for (int subtask = 0; subtask < 2; subtask++) {
            ScanEnumerator enumerator =
                    new ScanEnumerator(
                            coordinator,
                            () -> parts,
                            SplitPolicy.BETWEEN_BLOCKS,
                            new PendingSplits(null));
            enumerator.start();
            coordinator.listing.run();
            BiConsumer<Integer, SourceEvent> send =
                    speculative
                            ? (sender, event) -> enumerator.handleSourceEvent(sender, 0, event)
                            : enumerator::handleSourceEvent;
            send.accept(subtask, new ReaderLocation("host:1"));
            send.accept(1 - subtask, new ReaderLocation("host:2"));
            List.of(0, 1).forEach(asking -> enumerator.handleSplitRequest(asking, "host"));
        }

        List<ScanSplit> given = coordinator.assigned;
        assertThat(given.subList(2, 4)).containsExactly(given.get(1), given.get(0));
    }

    @Test
    void dropsTheRequestOfAReaderThatIsGone() {
        ScanEnumerator enumerator = start(new PendingSplits(null));
        enumerator.handleSplitRequest(0, null);
        coordinator.readers.remove(0);
        coordinator.listing.run();
        enumerator.handleSplitRequest(1, null);
        assertThat(coordinator.events).containsExactly("0 to 1");
    }

    @Test
    void resumesFromASnapshot() throws IOException {
        PendingSplits.Serializer serializer = new PendingSplits.Serializer();
        ScanEnumerator enumerator = start(new PendingSplits(null));
        assertThat(
                        serializer
                                .deserialize(1, serializer.serialize(enumerator.snapshotState(1)))
                                .splits())
                .isNull();
        coordinator.listing.run();
        enumerator.handleSplitRequest(0, null);

        PendingSplits state =
                serializer.deserialize(1, serializer.serialize(enumerator.snapshotState(2)));
        assertThat(state).isEqualTo(enumerator.snapshotState(2));
        ScanEnumerator restored = start(state);
        List.of(0, 1, 1).forEach(subtask -> restored.handleSplitRequest(subtask, null));
        assertThat(coordinator.events).containsExactly("0 to 0", "1 to 0", "2 to 1", "end to 1");
    }

    @Test
    void failsTheJobIfTheListingFails() {
        RuntimeException failure = new IllegalStateException("corrupt");
        new ScanEnumerator(
                        coordinator,
                        () -> {
                            throw failure;
                        },
                        SplitPolicy.BETWEEN_BLOCKS,
                        new PendingSplits(null))
                .start();
        assertThatThrownBy(coordinator.listing::run).isSameAs(failure);
    }

    private ScanEnumerator start(PendingSplits state) {
        ScanEnumerator enumerator =
                new ScanEnumerator(
                        coordinator, () -> THREE_SPLITS, SplitPolicy.BETWEEN_BLOCKS, state);
        enumerator.start();
        return enumerator;
    }

    /** Has two readers, records what they are sent, and runs the listing when told to. */
    private static final class Coordinator implements SplitEnumeratorContext<ScanSplit> {
        final Map<Integer, ReaderInfo> readers =
                new HashMap<>(Map.of(0, new ReaderInfo(0, "a"), 1, new ReaderInfo(1, "b")));
        final List<String> events = new ArrayList<>();
        final List<ScanSplit> assigned = new ArrayList<>();
        Runnable listing;

        @Override
        public int currentParallelism() {
            return 2;
        }

        @Override
        public Map<Integer, ReaderInfo> registeredReaders() {
            return readers;
        }

        @Override
        public void assignSplits(SplitsAssignment<ScanSplit> assignment) {
            assignment
                    .assignment()
                    .forEach(
                            (subtask, splits) -> {
                                assigned.addAll(splits);
                                splits.forEach(
                                        split -> events.add(split.number() + " to " + subtask));
                            });
        }

        @Override
        public void signalNoMoreSplits(int subtask) {
            events.add("end to " + subtask);
        }

        @Override
        public <T> void callAsync(Callable<T> work, BiConsumer<T, Throwable> handler) {
            listing =
                    () -> {
                        T result;
                        try {
                            result = work.call();
                        } catch (Exception e) {
                            handler.accept(null, e);
                            return;
                        }
                        handler.accept(result, null);
                    };
        }

        @Override
        public <T> void callAsync(
                Callable<T> work, BiConsumer<T, Throwable> handler, long delay, long period) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void runInCoordinatorThread(Runnable work) {
            throw new UnsupportedOperationException();
        }

        @Override
        public SplitEnumeratorMetricGroup metricGroup() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void sendEventToSourceReader(int subtask, SourceEvent event) {
            throw new UnsupportedOperationException();
        }
    }
}
