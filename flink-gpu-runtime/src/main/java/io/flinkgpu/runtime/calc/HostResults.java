package io.flinkgpu.runtime.calc;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The results that Flink's code computed on the CPU for the first rows of a call's input. It owns
 * the pieces that hold them.
 *
 * @param calls for how many of these rows the code was called
 * @param failure that of the row after these
 */
record HostResults(List<Batch> pieces, int calls, @Nullable FlinkCodeException failure)
        implements AutoCloseable {
    public int rowCount() {
        return pieces.stream().mapToInt(Batch::rowCount).sum();
    }

    /** One batch, which the caller closes. Call it inside a retry. */
    public Batch upload(Engine engine) {
        try (Scope scope = new Scope()) {
            return engine.concatenate(
                    pieces.stream().map(piece -> scope.own(engine.upload(piece))).toList());
        }
    }

    @Override
    public void close() {
        pieces.forEach(Batch::close);
    }
}
