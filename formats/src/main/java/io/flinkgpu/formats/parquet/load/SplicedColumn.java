package io.flinkgpu.formats.parquet.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts one column of neighbouring row groups together from the chunks that the cache has and those
 * that are decoded. The cache has only some if an earlier scan skipped row groups, or cut its
 * batches elsewhere.
 */
final class SplicedColumn {
    /**
     * Neighbouring row groups that are all cached or all missing.
     *
     * @param cached null if they are missing
     */
    private record Run(int rows, @Nullable Column cached) {}

    private final List<Run> runs;

    private SplicedColumn(List<Run> runs) {
        this.runs = runs;
    }

    /**
     * Takes the cached chunks, or gives null if one has been dropped.
     *
     * @param missing the indices of the other blocks
     * @param scope owns the chunks
     */
    static @Nullable SplicedColumn read(
            CachedChunks cache,
            List<RowGroupPiece> blocks,
            int position,
            BitSet missing,
            Scope scope) {
        List<Run> runs = new ArrayList<>();
        int from = 0;
        for (int end = 1; end <= blocks.size(); end++) {
            if (end < blocks.size() && missing.get(end) == missing.get(from)) {
                continue;
            }
            List<RowGroupPiece> run = blocks.subList(from, end);
            Column cached = null;
            if (!missing.get(from)) {
                cached = cache.read(run, position);
                if (cached == null) {
                    return null;
                }
                scope.own(cached);
            }
            runs.add(new Run(RowGroupPiece.rowsOf(run), cached));
            from = end;
        }
        return new SplicedColumn(runs);
    }

    /**
     * The whole column, which the caller closes.
     *
     * @param decoded the missing chunks end to end, if there are any; borrowed
     */
    Column splice(@Nullable Column decoded, Engine engine) {
        if (runs.size() == 1) {
            return requireNonNull(decoded == null ? runs.get(0).cached() : decoded).retain();
        }
        try (Scope scope = new Scope()) {
            Batch fresh = scope.own(Batch.of(requireNonNull(decoded).retain()));
            List<Batch> parts = new ArrayList<>();
            int from = 0;
            for (Run run : runs) {
                Column cached = run.cached();
                if (cached == null) {
                    parts.add(scope.own(engine.slice(fresh, from, from + run.rows())));
                    from += run.rows();
                } else {
                    parts.add(scope.own(Batch.of(cached.retain())));
                }
            }
            return scope.own(engine.concatenate(parts)).column(0).retain();
        }
    }
}
