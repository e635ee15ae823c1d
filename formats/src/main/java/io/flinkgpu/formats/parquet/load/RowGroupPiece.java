package io.flinkgpu.formats.parquet.load;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.loader.DecodableBlock;
import io.flinkgpu.formats.loader.FetchablePiece;
import io.flinkgpu.formats.parquet.metadata.ParquetFallbackReasons;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet row group as the unit that the loader fetches and decodes, with the pages to read and
 * its expected size.
 *
 * @param parts for each leaf, the pages to read
 * @param commonRows those that all the parts hold, or null for the whole row group
 */
@Internal
public record RowGroupPiece(
        RowGroup group,
        DecoderSchema shape,
        Optional<String> fallbackReason,
        DeletedRows deleted,
        List<SelectedPages> parts,
        @Nullable BitSet commonRows)
        implements FetchablePiece, DecodableBlock {
    public static RowGroupPiece whole(RowGroup group, DecoderSchema shape, DeletedRows deleted) {
        return new RowGroupPiece(
                group,
                shape,
                ParquetFallbackReasons.fallbackReason(group),
                deleted,
                group.chunks().stream().map(SelectedPages::whole).toList(),
                null);
    }

    public RowGroupPiece withParts(List<SelectedPages> chosen) {
        BitSet common = new BitSet();
        common.set(0, (int) group.rows());
        chosen.stream().map(SelectedPages::rows).filter(Objects::nonNull).forEach(common::and);
        return new RowGroupPiece(group, shape, fallbackReason, deleted, chosen, common);
    }

    RowGroupPiece withFallbackReason(Optional<String> found) {
        return new RowGroupPiece(group, shape, found, deleted, parts, commonRows);
    }

    @Override
    public DataFile file() {
        return group.file().source();
    }

    @Override
    public long rows() {
        return commonRows == null ? group.rows() : commonRows.cardinality();
    }

    static int rowsOf(List<RowGroupPiece> pieces) {
        return Math.toIntExact(pieces.stream().mapToLong(RowGroupPiece::rows).sum());
    }

    /** How many rows a leaf's part holds. */
    long heldRows(int leaf) {
        BitSet held = parts.get(leaf).rows();
        return held == null ? group.rows() : held.cardinality();
    }

    @Override
    public Map<Integer, Literal> constants() {
        return group.file().constants();
    }

    @Override
    public double batchShare(long targetBatchBytes) {
        double rows =
                (double)
                        IntStream.range(0, parts.size())
                                .mapToLong(this::heldRows)
                                .max()
                                .orElseThrow();
        return Math.max(
                rows * group.rowBytes() / targetBatchBytes, rows / BatchReader.MAX_BATCH_ROWS);
    }

    @Override
    public long hostBytes() {
        return parts.stream()
                .mapToLong(
                        part -> part.storedBytes() + LoadedChunk.expectedExpansion(part.metadata()))
                .sum();
    }

    /**
     * Sets a bit for each of the common rows among those that a leaf's part holds.
     *
     * @param first the bit of the part's first row
     */
    void markCommonRows(int leaf, BitSet marks, int first) {
        SelectedPages part = parts.get(leaf);
        BitSet held = part.rows();
        if (commonRows == null) {
            marks.set(first, first + (int) group.rows());
        } else if (held == null) {
            commonRows.stream().forEach(row -> marks.set(first + row));
        } else {
            int bit = first;
            for (int row = held.nextSetBit(0); row >= 0; row = held.nextSetBit(row + 1)) {
                marks.set(bit++, commonRows.get(row));
            }
        }
    }
}
