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
 * Gets the wanted columns of some Parquet row groups into the engine: from the column cache if it
 * has them, and else by fetching and decoding them.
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

    /** The fetch of each column that is not in the cache, by its position. */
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
        fetchUncached();
    }

    private void fetchUncached() {
        List<Integer> wanted =
                positions.stream()
                        .filter(
                                position ->
                                        !fetches.containsKey(position)
                                                && !cache.contains(pieces, position))
                        .toList();
        if (!wanted.isEmpty()) {
            FetchedColumns fetch = new FetchedColumns(context, decoder, pieces, wanted, resources);
            wanted.forEach(position -> fetches.put(position, fetch));
        }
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
                .flatMap(fetch -> fetch.fallbackReason(piece).stream())
                .findFirst();
    }

    @Override
    public Batch decode(List<RowGroupPiece> blocks) {
        return decode(blocks, positions);
    }

    private Batch decode(List<RowGroupPiece> blocks, List<Integer> wanted) {
        Batch batch = tryDecode(blocks, wanted);
        while (batch == null) {
            fetchUncached();
            resources.await(context);
            // Waiting gave up the permit, which this takes back.
            batch = context.memory().retry(() -> tryDecode(blocks, wanted));
        }
        return batch;
    }

    /** Null if the cache has dropped a column that was therefore not fetched. */
    private @Nullable Batch tryDecode(List<RowGroupPiece> blocks, List<Integer> wanted) {
        for (RowGroupPiece block : blocks) {
            Optional<String> reason = fallbackReason(block);
            if (reason.isPresent()) {
                throw new DeclinedException(reason.get(), null);
            }
        }
        try (Scope scope = new Scope()) {
            Map<Integer, Column> columns = new HashMap<>();
            Map<FetchedColumns, List<Integer>> fetched = new LinkedHashMap<>();
            for (int position : wanted) {
                FetchedColumns fetch = fetches.get(position);
                if (fetch != null) {
                    fetched.computeIfAbsent(fetch, unused -> new ArrayList<>()).add(position);
                    continue;
                }
                Column cached = cache.read(blocks, position);
                if (cached == null) {
                    return null;
                }
                columns.put(position, scope.own(cached));
            }
            Map<Integer, Column> decoded = new LinkedHashMap<>();
            fetched.forEach(
                    (fetch, together) -> decoded.putAll(fetch.decode(blocks, together, scope)));
            cache.offer(blocks, decoded);
            columns.putAll(decoded);
            return Batch.build(
                    wanted.size(),
                    Math.toIntExact(blocks.stream().mapToLong(RowGroupPiece::rows).sum()),
                    i -> requireNonNull(columns.get(wanted.get(i))).retain());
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
