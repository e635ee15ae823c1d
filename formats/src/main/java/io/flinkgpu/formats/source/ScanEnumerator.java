package io.flinkgpu.formats.source;

import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SupportsBatchSnapshot;
import org.apache.flink.api.connector.source.SupportsHandleExecutionAttemptSourceEvent;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs in the JobManager, and gives a task one split each time it asks, from a {@link SplitQueue}.
 * It lists the files as the job starts, and makes the splits at the first request, when the
 * scheduler has chosen the parallelism.
 *
 * <p>Flink gives every attempt of a subtask the same splits, and returns them if all attempts fail.
 */
final class ScanEnumerator
        implements SplitEnumerator<ScanSplit, PendingSplits>,
                SupportsHandleExecutionAttemptSourceEvent,
                SupportsBatchSnapshot {
    private final SplitEnumeratorContext<ScanSplit> context;
    private final Callable<List<FilePart>> listing;
    private final SplitPolicy splitting;
    private final SplitQueue pending = new SplitQueue();
    private final Map<Integer, String> taskManagers = new HashMap<>();
    private final Set<Integer> requesters = new LinkedHashSet<>();
    private @Nullable List<FilePart> listed;
    private boolean splitsMade;

    ScanEnumerator(
            SplitEnumeratorContext<ScanSplit> context,
            Callable<List<FilePart>> listing,
            SplitPolicy splitting,
            PendingSplits state) {
        this.context = context;
        this.listing = listing;
        this.splitting = splitting;
        if (state.splits() != null) {
            pending.addAll(state.splits());
            splitsMade = true;
        }
    }

    @Override
    public void start() {
        if (!splitsMade) {
            context.callAsync(
                    listing,
                    (parts, failure) -> {
                        if (failure != null) {
                            ExceptionUtils.rethrow(failure);
                        }
                        listed = parts;
                        answerRequests();
                    });
        }
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {
        requesters.add(subtask);
        answerRequests();
    }

    private void answerRequests() {
        requesters.removeIf(subtask -> !context.registeredReaders().containsKey(subtask));
        if (listed != null && !requesters.isEmpty()) {
            pending.addAll(splitting.bundle(listed, context.currentParallelism()));
            listed = null;
            splitsMade = true;
        }
        if (!splitsMade) {
            return;
        }
        for (int subtask : requesters) {
            if (pending.isEmpty()) {
                context.signalNoMoreSplits(subtask);
            } else {
                context.assignSplit(splitFor(subtask), subtask);
            }
        }
        requesters.clear();
    }

    /** A TaskManager that is alone gets all splits anyway. */
    private ScanSplit splitFor(int subtask) {
        String own = taskManagers.get(subtask);
        return own == null || taskManagers.values().stream().allMatch(own::equals)
                ? pending.removeLargest()
                : pending.removeFor(own);
    }

    @Override
    public void addSplitsBack(List<ScanSplit> splits, int subtask) {
        requesters.remove(subtask);
        pending.addAll(splits);
    }

    @Override
    public void addReader(int subtask) {}

    /** Flink calls this form only under speculative execution, and the other one otherwise. */
    @Override
    public void handleSourceEvent(int subtask, int attempt, SourceEvent event) {
        handleSourceEvent(subtask, event);
    }

    @Override
    public void handleSourceEvent(int subtask, SourceEvent event) {
        if (event instanceof ReaderLocation location) {
            taskManagers.put(subtask, location.taskManager());
        }
    }

    @Override
    public PendingSplits snapshotState(long checkpoint) {
        return new PendingSplits(splitsMade ? pending.toList() : null);
    }

    @Override
    public void close() {}
}
