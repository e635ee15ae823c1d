package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.Block;
import io.flinkgpu.formats.loader.Piece;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.Map;
import java.util.Optional;

/** A row group as the loader sees it. */
record RowGroupPiece(RowGroup group, ImageSchema shape, Optional<String> obstacle)
        implements Piece, Block {
    @Override
    public DataFile file() {
        return group.file().source();
    }

    @Override
    public long rows() {
        return group.rows();
    }

    @Override
    public Map<Integer, Literal> constants() {
        return group.file().constants();
    }

    @Override
    public double batchShare(long targetBatchBytes) {
        double rows = (double) rows();
        return Math.max(rows * group.rowBytes() / targetBatchBytes, rows / ScanWork.MAX_BATCH_ROWS);
    }

    @Override
    public long hostBytes() {
        return group.storedBytes()
                + group.chunks().stream().mapToLong(LoadedChunk::expectedExpansion).sum();
    }

    RowGroupPiece withObstacle(Optional<String> found) {
        return new RowGroupPiece(group, shape, found);
    }
}
