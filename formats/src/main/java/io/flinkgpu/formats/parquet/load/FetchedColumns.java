package io.flinkgpu.formats.parquet.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.RangeFetch;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.scan.RowMask;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.StepContext;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/** Fetches some columns of some row groups into one host buffer, and has the GPU decode them. */
final class FetchedColumns {
    private final StepContext context;
    private final ParquetDecoder decoder;
    private final List<DecoderColumn> columns;
    private final Extent magic;

    /** The chunks of each row group, by the index of their leaf. */
    private final Map<RowGroup, Map<Integer, LoadedChunk>> chunks = new IdentityHashMap<>();

    /**
     * Starts the fetch. It has to end before any method is called.
     *
     * @param positions the wanted ones among the stored columns
     */
    FetchedColumns(
            StepContext context,
            ParquetDecoder decoder,
            List<RowGroupPiece> pieces,
            List<Integer> positions,
            LoadResources resources) {
        this.context = context;
        this.decoder = decoder;
        this.columns = pieces.get(0).shape().columns();
        List<DecoderLeaf> leaves =
                DecoderSchema.leaves(positions.stream().map(columns::get).toList());
        ChunkLayout layout = new ChunkLayout(ParquetFooters.MAGIC.length());
        List<long[]> offsets = pieces.stream().map(piece -> place(piece, leaves, layout)).toList();
        HostBuffer buffer = resources.allocate(layout.size());
        this.magic = new Extent(buffer, 0, ParquetFooters.MAGIC.length());
        magic.window().put(ParquetFooters.MAGIC.getBytes(StandardCharsets.US_ASCII));
        RangeFetch fetch = new RangeFetch(buffer, layout.ranges());
        for (int i = 0; i < pieces.size(); i++) {
            Map<Integer, LoadedChunk> loaded = new LinkedHashMap<>();
            for (DecoderLeaf leaf : leaves) {
                SelectedPages part = pieces.get(i).parts().get(leaf.index());
                Extent stored =
                        new Extent(buffer, offsets.get(i)[leaf.index()], part.storedBytes());
                LoadedChunk chunk = new LoadedChunk(leaf, part, stored);
                fetch.whenRead(stored.offset(), stored.length(), () -> chunk.prepare(resources));
                loaded.put(leaf.index(), chunk);
            }
            chunks.put(pieces.get(i).group(), loaded);
        }
        resources.start(fetch);
    }

    /** The offset of each leaf's chunk, by its index. They are placed in the order of the file. */
    private static long[] place(RowGroupPiece piece, List<DecoderLeaf> leaves, ChunkLayout layout) {
        List<ColumnChunkMetaData> stored = piece.group().chunks();
        long[] offsets = new long[stored.size()];
        leaves.stream()
                .map(DecoderLeaf::index)
                .sorted(Comparator.comparingLong(leaf -> stored.get(leaf).getStartingPos()))
                .forEachOrdered(
                        leaf ->
                                offsets[leaf] =
                                        layout.place(
                                                piece.file(), piece.parts().get(leaf).spans()));
        return offsets;
    }

    boolean holds(RowGroupPiece piece) {
        return chunks.containsKey(piece.group());
    }

    /** Why Flink's reader must take the row group, as far as these chunks show. */
    Optional<String> fallbackReason(RowGroupPiece piece) {
        return chunksOf(piece).values().stream()
                .flatMap(chunk -> chunk.fallbackReason().stream())
                .findFirst();
    }

    private Map<Integer, LoadedChunk> chunksOf(RowGroupPiece piece) {
        return requireNonNull(chunks.get(piece.group()));
    }

    /**
     * Decodes the columns at these positions. Columns can share an in-memory file if their pages
     * hold the same rows, as whole chunks do.
     *
     * @param scope owns the results
     */
    Map<Integer, Column> decode(List<RowGroupPiece> blocks, List<Integer> positions, Scope scope) {
        Map<List<Optional<BitSet>>, List<Integer>> files = new LinkedHashMap<>();
        for (int position : positions) {
            List<Optional<BitSet>> rows = new ArrayList<>();
            for (RowGroupPiece block : blocks) {
                rows.add(Optional.ofNullable(block.parts().get(firstLeaf(position)).rows()));
            }
            files.computeIfAbsent(rows, unused -> new ArrayList<>()).add(position);
        }
        Map<Integer, Column> decoded = new LinkedHashMap<>();
        for (List<Integer> together : files.values()) {
            Batch batch = scope.own(decodeFile(blocks, together));
            for (int i = 0; i < together.size(); i++) {
                decoded.put(together.get(i), batch.column(i));
            }
        }
        return decoded;
    }

    /** All leaves of a column hold the same rows. */
    private int firstLeaf(int position) {
        return columns.get(position).leaves().get(0).index();
    }

    /** The common rows of the columns of one in-memory file. */
    private Batch decodeFile(List<RowGroupPiece> blocks, List<Integer> positions) {
        InMemoryParquetFile file =
                new InMemoryParquetFile(magic, positions.stream().map(columns::get).toList());
        int leaf = firstLeaf(positions.get(0));
        for (RowGroupPiece block : blocks) {
            file.addRowGroup(chunksOf(block), block.heldRows(leaf));
        }
        try (Batch batch = file.decode(decoder)) {
            if (batch.rowCount() == RowGroupPiece.rowsOf(blocks)) {
                return batch.retain();
            }
            BitSet common = new BitSet();
            int first = 0;
            for (RowGroupPiece block : blocks) {
                block.markCommonRows(leaf, common, first);
                first += (int) block.heldRows(leaf);
            }
            return RowMask.keep(common, batch, context.engine());
        }
    }
}
