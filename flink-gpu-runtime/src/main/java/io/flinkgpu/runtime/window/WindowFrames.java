package io.flinkgpu.runtime.window;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * Finds the frame of each row of one batch among the rows of another, and computes aggregates over
 * those frames. Both batches are borrowed, and the last column of each is the row's position.
 */
@Internal
public final class WindowFrames implements AutoCloseable {
    private final Engine engine;
    private final Batch source;
    private final Batch rows;
    private final Map<FrameBoundary, Column> places = new HashMap<>();

    WindowFrames(Engine engine, Batch source, Batch rows) {
        this.engine = engine;
        this.source = source;
        this.rows = rows;
    }

    /** A column for each call, over a borrowed batch that holds all the rows of its frames. */
    public static Batch reduce(Engine engine, Batch batch, List<FrameReduction> calls) {
        try (Batch rows = withPositions(engine, batch, 0);
                WindowFrames frames = new WindowFrames(engine, rows, rows)) {
            return Batch.build(calls.size(), rows.rowCount(), i -> frames.reduce(calls.get(i)));
        }
    }

    static Batch withPositions(Engine engine, Batch batch, long first) {
        try (Batch positions = Batch.of(engine.sequence(first, batch.rowCount()))) {
            return batch.withColumnsOf(positions);
        }
    }

    /** The boundary over other column numbers. */
    static FrameBoundary renumber(FrameBoundary boundary, IntUnaryOperator columns) {
        return new FrameBoundary(
                boundary.keys().stream()
                        .map(
                                key ->
                                        new SortKey(
                                                columns.applyAsInt(key.column()),
                                                key.ascending(),
                                                key.nullsFirst()))
                        .toList(),
                boundary.shift(),
                boundary.after());
    }

    Column reduce(FrameReduction call) {
        return engine.reduceRanges(
                source, locate(call.start()), locate(call.end()), call.reduction());
    }

    /** Borrowed. */
    Column locate(FrameBoundary boundary) {
        return places.computeIfAbsent(
                boundary,
                unused ->
                        engine.findBoundaries(
                                source,
                                rows,
                                renumber(
                                        boundary,
                                        column -> column < 0 ? source.columnCount() - 1 : column)));
    }

    @Override
    public void close() {
        places.values().forEach(Column::close);
        places.clear();
    }
}
