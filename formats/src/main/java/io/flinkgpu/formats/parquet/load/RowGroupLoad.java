package io.flinkgpu.formats.parquet.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.RangeFetch;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.scan.BatchReader;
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
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/**
 * Fetches the wanted column chunks of some Parquet row groups into host memory, and has the GPU
 * decode them.
 */
@Internal
public final class RowGroupLoad implements BatchLoad<RowGroupPiece> {
    /** A row group of more batches than this would crowd out the other tasks. */
    private static final int MAX_BATCHES_AT_ONCE = 4;

    private final StepContext context;
    private final ParquetDecoder decoder;
    private final Function<RowGroupPiece, BatchReader> flinkReader;
    private final List<RowGroupPiece> pieces;
    private final List<DecoderColumn> columns;
    private final Extent magic;

    /** The chunks of each row group, in the order of the leaves. */
    private final Map<RowGroup, List<LoadedChunk>> chunks = new IdentityHashMap<>();

    public RowGroupLoad(
            StepContext context,
            ParquetDecoder decoder,
            Function<RowGroupPiece, BatchReader> flinkReader,
            List<RowGroupPiece> pieces,
            LoadResources resources) {
        this.context = context;
        this.decoder = decoder;
        this.flinkReader = flinkReader;
        this.pieces = pieces;
        this.columns = pieces.get(0).shape().columns();
        ChunkLayout layout = new ChunkLayout(ParquetFooters.MAGIC.length());
        List<long[]> offsets = pieces.stream().map(piece -> place(piece, layout)).toList();
        HostBuffer buffer = resources.allocate(layout.size());
        this.magic = new Extent(buffer, 0, ParquetFooters.MAGIC.length());
        magic.window().put(ParquetFooters.MAGIC.getBytes(StandardCharsets.US_ASCII));
        RangeFetch fetch = new RangeFetch(buffer, layout.ranges());
        List<DecoderLeaf> leaves = pieces.get(0).shape().leaves();
        for (int i = 0; i < pieces.size(); i++) {

            List<LoadedChunk> loaded = new ArrayList<>();
            for (DecoderLeaf leaf : leaves) {
                SelectedPages part = pieces.get(i).parts().get(leaf.index());
                Extent stored =
                        new Extent(buffer, offsets.get(i)[leaf.index()], part.storedBytes());
                LoadedChunk chunk = new LoadedChunk(leaf, part, stored);
                fetch.whenRead(stored.offset(), stored.length(), () -> chunk.prepare(resources));
                loaded.add(chunk);
            }
            chunks.put(pieces.get(i).group(), loaded);
        }
        resources.start(fetch);
    }

    /** The offset of each leaf's chunk. They are placed in the order of the file. */
    private static long[] place(RowGroupPiece piece, ChunkLayout layout) {
        List<ColumnChunkMetaData> stored = piece.group().chunks();
        long[] offsets = new long[stored.size()];
        IntStream.range(0, stored.size())
                .boxed()
                .sorted(Comparator.comparingLong(column -> stored.get(column).getStartingPos()))
                .forEachOrdered(
                        column ->
                                offsets[column] =
                                        layout.place(
                                                piece.file(), piece.parts().get(column).spans()));
        return offsets;
    }

    @Override
    public List<RowGroupPiece> blocks() {
        return pieces.stream()
                .map(
                        piece ->
                                piece.withFallbackReason(
                                        chunksOf(piece).stream()
                                                .flatMap(chunk -> chunk.fallbackReason().stream())
                                                .findFirst()))
                .toList();
    }

    private List<LoadedChunk> chunksOf(RowGroupPiece piece) {
        return requireNonNull(chunks.get(piece.group()));
    }

    /**
     * Columns can share an in-memory file if their pages hold the same rows, as whole chunks do.
     */
    @Override
    public Batch decode(List<RowGroupPiece> blocks) {
        Map<List<Optional<BitSet>>, List<Integer>> files = new LinkedHashMap<>();
        for (int position = 0; position < columns.size(); position++) {
            List<Optional<BitSet>> rows = new ArrayList<>();
            for (RowGroupPiece block : blocks) {
                rows.add(Optional.ofNullable(block.parts().get(firstLeaf(position)).rows()));
            }
            files.computeIfAbsent(rows, unused -> new ArrayList<>()).add(position);
        }
        try (Scope scope = new Scope()) {
            Column[] decoded = new Column[columns.size()];
            for (List<Integer> positions : files.values()) {
                Batch batch = scope.own(decode(blocks, positions));
                for (int i = 0; i < positions.size(); i++) {
                    decoded[positions.get(i)] = batch.column(i);
                }
            }
            return Batch.build(decoded.length, decoded[0].rowCount(), i -> decoded[i].retain());
        }
    }

    /** All leaves of a column hold the same rows. */
    private int firstLeaf(int position) {
        return columns.get(position).leaves().get(0).index();
    }

    /** The common rows of the columns of one in-memory file. */
    private Batch decode(List<RowGroupPiece> blocks, List<Integer> positions) {
        InMemoryParquetFile file =
                new InMemoryParquetFile(magic, positions.stream().map(columns::get).toList());
        int leaf = firstLeaf(positions.get(0));
        for (RowGroupPiece block : blocks) {
            file.addRowGroup(chunksOf(block), block.heldRows(leaf));
        }
        try (Batch batch = file.decode(decoder)) {
            if (batch.rowCount() == blocks.stream().mapToLong(RowGroupPiece::rows).sum()) {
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

    @Override
    public boolean isTooLargeForOneBatch(RowGroupPiece block) {
        return block.batchShare(context.memory().targetBatchBytes()) > MAX_BATCHES_AT_ONCE;
    }

    @Override
    public BatchReader decodeInParts(RowGroupPiece block) {
        return ColumnwiseReader.decode(
                context,
                block,
                position ->
                        context.memory()
                                .decoding(
                                        List.of(block.file().path()),
                                        () -> decode(List.of(block), List.of(position))));
    }

    @Override
    public BatchReader readWithFlink(RowGroupPiece block) {
        return flinkReader.apply(block);
    }
}
