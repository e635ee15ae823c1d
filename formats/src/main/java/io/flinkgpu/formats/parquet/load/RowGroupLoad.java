package io.flinkgpu.formats.parquet.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Gets the wanted columns of some Parquet row groups into the engine. It takes each chunk from the
 * column cache if that has it, and else fetches and decodes it. It asks the cache again when it is
 * about to decode, since another scan may have decoded a chunk in the meantime.
 */
@Internal
public final class RowGroupLoad implements BatchLoad<RowGroupPiece> {
    /** A row group of more batches than this would crowd out the other tasks. */
    private static final int MAX_BATCHES_AT_ONCE = 4;

    private final StepContext context;
    private final ParquetDecoder decoder;
    private final Function<RowGroupPiece, BatchReader> flinkReader;
    private final List<RowGroupPiece> pieces;
    private final CachedChunks cache;
    private final LoadResources resources;

    /** The positions of all stored columns. */
    private final List<Integer> positions;

    /** The fetch of the chunks that the cache lacked, by the position of their column. */
    private final Map<Integer, FetchedColumns> fetches = new HashMap<>();

    public RowGroupLoad(
            StepContext context,
            ParquetDecoder decoder,
            Function<RowGroupPiece, BatchReader> flinkReader,
            List<RowGroupPiece> pieces,
            CachedChunks cache,
            LoadResources resources) {
        this.context = context;
        this.decoder = decoder;
        this.flinkReader = flinkReader;
        this.pieces = pieces;
        this.cache = cache;
        this.resources = resources;
        this.positions =
                IntStream.range(0, pieces.get(0).shape().columns().size()).boxed().toList();
        Map<BitSet, List<Integer>> byMissing = new LinkedHashMap<>();
        for (int position : positions) {
            byMissing
                    .computeIfAbsent(cache.missing(pieces, position), unused -> new ArrayList<>())
                    .add(position);
        }
        byMissing.forEach((missing, together) -> fetch(pick(pieces, missing), together));
    }

    /** Columns that come from one fetch, and of which the same blocks are to be decoded. */
    private record Decoding(FetchedColumns fetch, BitSet blocks) {}

    private static List<RowGroupPiece> pick(List<RowGroupPiece> pieces, BitSet indices) {
        return indices.stream().mapToObj(pieces::get).toList();
    }

    private void fetch(List<RowGroupPiece> groups, List<Integer> wanted) {
        if (!groups.isEmpty() && !wanted.isEmpty()) {
            FetchedColumns fetch = new FetchedColumns(context, decoder, groups, wanted, resources);
            wanted.forEach(position -> fetches.put(position, fetch));
        }
    }

    private boolean isFetched(List<RowGroupPiece> blocks, BitSet indices, int position) {
        FetchedColumns fetch = fetches.get(position);
        return pick(blocks, indices).stream()
                .allMatch(block -> fetch != null && fetch.holds(block));
    }

    @Override
    public List<RowGroupPiece> blocks() {
        return pieces.stream()
                .map(piece -> piece.withFallbackReason(fallbackReason(piece)))
                .toList();
    }

    private Optional<String> fallbackReason(RowGroupPiece piece) {
        return fetches.values().stream()
                .distinct()
                .filter(fetch -> fetch.holds(piece))
                .flatMap(fetch -> fetch.fallbackReason(piece).stream())
                .findFirst();
    }

    @Override
    public void prepare(List<RowGroupPiece> blocks, Scope scope) {
        scope.own(cache.claim(blocks, context.memory()::releasePermit));
    }

    @Override
    public Batch decode(List<RowGroupPiece> blocks) {
        return decode(blocks, positions);
    }

    private Batch decode(List<RowGroupPiece> blocks, List<Integer> wanted) {
        Batch batch = tryDecode(blocks, wanted);
        while (batch == null) {
            fetch(
                    pieces,
                    wanted.stream()
                            .filter(
                                    position ->
                                            !isFetched(
                                                    blocks,
                                                    cache.missing(blocks, position),
                                                    position))
                            .toList());
            resources.await(context);
            // Waiting gave up the permit, which this takes back.
            batch = context.memory().retry(() -> tryDecode(blocks, wanted));
        }
        return batch;
    }

    /** Null if a chunk that was expected from the cache is gone, or is of an older file. */
    private @Nullable Batch tryDecode(List<RowGroupPiece> blocks, List<Integer> wanted) {
        for (RowGroupPiece block : blocks) {
            Optional<String> reason = fallbackReason(block);
            if (reason.isPresent()) {
                throw new DeclinedException(reason.get(), null);
            }
        }
        Map<Integer, BitSet> missing = new HashMap<>();
        Map<Decoding, List<Integer>> decodings = new LinkedHashMap<>();
        for (int position : wanted) {
            BitSet indices = cache.missing(blocks, position);
            if (!isFetched(blocks, indices, position)) {
                return null;
            }
            missing.put(position, indices);
            if (!indices.isEmpty()) {
                Decoding decoding = new Decoding(requireNonNull(fetches.get(position)), indices);
                decodings.computeIfAbsent(decoding, unused -> new ArrayList<>()).add(position);
            }
        }
        int decodedChunks = missing.values().stream().mapToInt(BitSet::cardinality).sum();
        int cachedChunks = wanted.size() * blocks.size() - decodedChunks;
        if (decodedChunks > 0 && !cache.confirm(blocks) && cachedChunks > 0) {
            return null;
        }
        try (Scope scope = new Scope()) {
            List<SplicedColumn> columns = new ArrayList<>();
            for (int position : wanted) {
                SplicedColumn column =
                        SplicedColumn.read(
                                cache,
                                blocks,
                                position,
                                requireNonNull(missing.get(position)),
                                scope);
                if (column == null) {
                    return null;
                }
                columns.add(column);
            }
            Map<Integer, Column> decoded = decodeAndOffer(blocks, decodings, scope);
            context.countChunks(cachedChunks, decodedChunks);
            return Batch.build(
                    wanted.size(),
                    RowGroupPiece.rowsOf(blocks),
                    i -> columns.get(i).splice(decoded.get(wanted.get(i)), context.engine()));
        }
    }

    /**
     * @param scope owns the results, which are by position
     */
    private Map<Integer, Column> decodeAndOffer(
            List<RowGroupPiece> blocks, Map<Decoding, List<Integer>> decodings, Scope scope) {
        Map<Integer, Column> decoded = new HashMap<>();
        decodings.forEach(
                (decoding, together) -> {
                    List<RowGroupPiece> some = pick(blocks, decoding.blocks());
                    Map<Integer, Column> columns = decoding.fetch().decode(some, together, scope);
                    columns.forEach((position, column) -> cache.offer(some, position, column));
                    decoded.putAll(columns);
                });
        return decoded;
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
