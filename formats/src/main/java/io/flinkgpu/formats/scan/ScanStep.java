package io.flinkgpu.formats.scan;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Reads splits, in their order. It keeps the last work that reads ahead until another split comes,
 * so that one is always being read while one is decoded.
 */
final class ScanStep implements Step<ScanSplit> {
    private final FileScan.Reader reader;
    private final StepContext context;
    private final UUID scan;
    private final Deque<ScanWork> waiting = new ArrayDeque<>();
    private @Nullable ScanWork current;
    private boolean finished;
    private boolean lanesOpened;

    /**
     * @param scan names the {@link ScanLanes} to open if the task turns out to work on the host
     */
    ScanStep(FileScan.Reader reader, StepContext context, UUID scan) {
        this.reader = reader;
        this.context = context;
        this.scan = scan;
    }

    @Override
    public void add(ScanSplit split) {
        waiting.addAll(reader.plan(split));
    }

    @Override
    public void finish() {
        finished = true;
    }

    @Override
    public @Nullable Batch next() {
        if (!lanesOpened && context.worksOnHost()) {
            lanesOpened = true;
            ScanLanes.open(scan);
        }
        while (current != null || !waiting.isEmpty()) {
            if (current == null) {
                current = waiting.remove();
            }
            if (current.readAhead()) {
                if (!waiting.isEmpty()) {
                    waiting.element().readAhead();
                } else if (!finished) {
                    return null;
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
