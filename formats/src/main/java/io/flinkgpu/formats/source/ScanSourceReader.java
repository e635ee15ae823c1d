package io.flinkgpu.formats.source;

import io.flinkgpu.formats.scan.ScanSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;

/**
 * The task's side of a {@link ScanSource}, which asks for splits and emits them as records. It asks
 * only when it has none left, so that a busy task keeps no work from an idle one. While other tasks
 * wait for a lane, it takes their share too, and emits several splits as one. Only the task's
 * thread calls it.
 */
final class ScanSourceReader implements SourceReader<ScanSplit, ScanSplit> {
    /**
     * The first splits go alone. Decoding the first shows whose work the scan is, and starts only
     * once the second is being read.
     */
    private static final int SINGLE_SPLITS = 2;

    private final Runnable sendLocation;
    private final Runnable requestSplit;
    private final ScanLanes lanes;
    private final boolean joins;
    private final List<ScanSplit> splits = new ArrayList<>();

    /** Incomplete while the task waits for a lane, or a request is unanswered. */
    private CompletableFuture<Void> answer = CompletableFuture.completedFuture(null);

    private boolean entered;
    private int emitted;
    private boolean noMoreSplits;

    /**
     * Leaves the lanes when it is closed.
     *
     * @param joins false to emit every split alone
     */
    ScanSourceReader(Runnable sendLocation, Runnable requestSplit, ScanLanes lanes, boolean joins) {
        this.sendLocation = sendLocation;
        this.joins = joins;
        this.requestSplit = requestSplit;
        this.lanes = lanes;
    }

    @Override
    public void start() {
        sendLocation.run();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<ScanSplit> output) {
        if (!splits.isEmpty() && (noMoreSplits || hasEnough(splits))) {
            List<ScanSplit> taken = splits.subList(0, countToJoin());
            ScanSplit joined = SplitPolicy.join(taken);
            taken.clear();
            emitted++;
            output.collect(joined);
            return InputStatus.MORE_AVAILABLE;
        }
        if (noMoreSplits) {
            return InputStatus.END_OF_INPUT;
        }
        if (!entered) {
            entered = true;
            answer = lanes.enter();
        }
        if (answer.isDone()) {
            answer = new CompletableFuture<>();
            requestSplit.run();
        }
        return InputStatus.NOTHING_AVAILABLE;
    }

    private boolean hasEnough(List<ScanSplit> some) {
        return !joins
                || emitted < SINGLE_SPLITS
                || some.size() >= lanes.tasksPerLane()
                || SplitPolicy.isFull(some);
    }

    /** A speculative attempt gets all the splits of its task at once. */
    private int countToJoin() {
        int count = 1;
        while (count < splits.size() && !hasEnough(splits.subList(0, count))) {
            count++;
        }
        return count;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return answer;
    }

    @Override
    public void addSplits(List<ScanSplit> added) {
        splits.addAll(added);
        answer.complete(null);
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        answer.complete(null);
        lanes.open();
    }

    @Override
    public List<ScanSplit> snapshotState(long checkpoint) {
        return List.copyOf(splits);
    }

    @Override
    public void close() {
        lanes.leave();
    }
}
