package io.flinkgpu.formats.source;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a stage that scans files. It takes splits, and gives their rows as batches, in
 * order.
 *
 * <p>It holds back the last reader that is fetching ahead until another split comes, so that one is
 * always being fetched while another is decoded. For {@link FileScan.Sharing#FULL_BATCHES} it holds
 * back a reader whose batch still has room instead. A task that evaluates its rows on the host
 * holds nothing back, since an idle core should get the second split.
 */
final class ScanStep implements Step<ScanSplit> {
    private final FileScan.Reader reader;
    private final Supplier<UnaryOperator<List<FilePart>>> pruner;
    private final StepContext context;
    private final UUID lanes;
    private final boolean fillsBatches;
    private final Deque<BatchReader> waiting = new ArrayDeque<>();
    private @Nullable BatchReader current;
    private boolean finished;
    private boolean lanesOpened;

    /**
     * @param lanes names the {@link ScanLanes} to open if the task turns out to work on the host
     */
    ScanStep(FileScan scan, StepContext context, UUID lanes) {
        this.reader = scan.open(context);
        this.pruner = Caches.memoize(() -> scan.pruner(context::dynamicFilters));
        this.context = context;
        this.lanes = lanes;
        this.fillsBatches = scan.sharing() == FileScan.Sharing.FULL_BATCHES;
    }

    @Override
    public void add(ScanSplit split) {
        UnaryOperator<List<FilePart>> pruning = pruner.get();
        context.memory().releasePermit();
        List<FilePart> parts = pruning.apply(split.parts());
        for (BatchReader batches : reader.plan(new ScanSplit(split.number(), parts))) {
            if (!fillsBatches || waiting.isEmpty() || !waiting.getLast().takeRowsFrom(batches)) {
                waiting.add(batches);
            }
        }
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        if (!lanesOpened && context.worksOnHost()) {
            lanesOpened = true;
            ScanLanes.open(context.services(), lanes);
        }
        while (current != null || !waiting.isEmpty()) {
            if (current == null) {
                if (isFilling()) {
                    return null;
                }
                current = waiting.remove();
            }
            if (current.readAhead()) {
                if (waiting.isEmpty() && !finished && !fillsBatches && !context.evaluatesOnHost()) {
                    return null;
                }
                if (!waiting.isEmpty() && !isFilling()) {
                    waiting.element().readAhead();
                }
            }
            Batch batch = current.next();
            if (batch != null) {
                return batch;
            }
            current.close();
            current = null;
        }
        return null;
    }

    /** Whether the next work waits for the rows of another split. */
    private boolean isFilling() {
        return fillsBatches
                && !finished
                && !lanesOpened
                && !context.stopsEarly()
                && waiting.size() == 1
                && waiting.element().hasRoom();
    }

    @Override
    public void close() {
        try (Scope scope = new Scope()) {
            scope.own(reader);
            waiting.forEach(scope::own);
            waiting.clear();
            if (current != null) {
                scope.own(current);
                current = null;
            }
        }
    }
}
