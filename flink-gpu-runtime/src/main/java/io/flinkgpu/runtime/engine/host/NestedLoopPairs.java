package io.flinkgpu.runtime.engine.host;

import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.ColumnReader;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import io.flinkgpu.runtime.engine.RowPairs;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Lists on the CPU the pairs of rows that a join tests without a hash table, as for a cross join.
 */
final class NestedLoopPairs {
    private NestedLoopPairs() {}

    static RowPairs crossJoin(BufferAllocator allocator, int probeRows, int buildRows) {
        try (PairWriter pairs =
                new PairWriter(allocator, Math.multiplyExact(probeRows, buildRows))) {
            for (int probe = 0; probe < probeRows; probe++) {
                for (int build = 0; build < buildRows; build++) {
                    pairs.add(probe, build);
                }
            }
            return pairs.take();
        }
    }

    static RowPairs candidatePairs(
            BufferAllocator allocator,
            Column startColumn,
            Column endColumn,
            int skipped,
            int count) {
        RawBuffer starts = new ColumnReader(startColumn).data();
        RawBuffer ends = new ColumnReader(endColumn).data();
        int ranges = startColumn.rowCount();
        IntUnaryOperator taken =
                range ->
                        Math.max(
                                0,
                                Math.min(
                                        count,
                                        ends.getInt(range) - starts.getInt(range) - skipped));
        try (PairWriter pairs =
                new PairWriter(allocator, IntStream.range(0, ranges).map(taken).sum())) {
            for (int range = 0; range < ranges; range++) {
                int endTurn = skipped + taken.applyAsInt(range);
                for (int turn = skipped; turn < endTurn; turn++) {
                    pairs.add(
                            range,
                            turn % 2 == 0
                                    ? starts.getInt(range) + turn / 2
                                    : ends.getInt(range) - 1 - turn / 2);
                }
            }
            return pairs.take();
        }
    }
}
