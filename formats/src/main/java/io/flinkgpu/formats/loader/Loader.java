package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.Reservation;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Plans how one task reads the pieces of its files, whatever their format. It groups pieces into
 * batches, fetches them ahead while host memory allows, and sends those that the GPU cannot decode
 * to Flink's reader.
 */
@Internal
public final class Loader<P extends FetchablePiece, B extends DecodableBlock> {
    /** Two such loads for each of a scan's lanes fill the largest pinned pool. */
    private static final long LOAD_BYTES = 512 << 20;

    private final StepContext context;
    private final Format<P, B> format;
    private final HostBuffer.Allocator allocator;
    private final HostDecodedFiles hostDecoded;

    public Loader(StepContext context, Format<P, B> format, HostBuffer.Allocator allocator) {
        this.context = context;
        this.format = format;
        this.allocator = allocator;
        this.hostDecoded = new HostDecodedFiles(context);
    }

    /**
     * Makes the readers for some pieces, each for about one batch. Files of the same shape are put
     * next to each other so that they can share batches. The rows of each file keep their order.
     */
    public List<BatchReader> plan(List<P> pieces) {
        Map<DataFile, Object> shapes = new HashMap<>();
        Map<Object, List<P>> alike = new LinkedHashMap<>();
        for (P piece : pieces) {
            Object shape = shapes.computeIfAbsent(piece.file(), file -> piece.shape());
            alike.computeIfAbsent(shape, unused -> new ArrayList<>()).add(piece);
        }
        List<BatchReader> readers = new ArrayList<>();
        List<P> run = new ArrayList<>();
        for (P piece : alike.values().stream().flatMap(List::stream).toList()) {
            Optional<String> fallbackReason = piece.fallbackReason();
            if (!run.isEmpty()
                    && (fallbackReason.isPresent() || !piece.shape().equals(run.get(0).shape()))) {
                addBatches(run, readers);
                run = new ArrayList<>();
            }
            if (fallbackReason.isPresent()) {
                hostDecoded.add(piece.file(), fallbackReason.get());
                readers.add(
                        piece.deleted().dropFrom(format.readWithFlink(piece), context.memory()));
            } else {
                run.add(piece);
            }
        }
        addBatches(run, readers);
        return readers;
    }

    /** Cuts pieces into runs of similar size, each about a batch at most. */
    private void addBatches(List<P> pieces, List<BatchReader> readers) {
        double[] shares = pieces.stream().mapToDouble(this::batchShare).toArray();
        double total = Arrays.stream(shares).sum();
        double even = total / Math.ceil(total);
        int from = 0;
        double filled = 0;
        for (int i = 0; i < shares.length; i++) {
            filled += shares[i];
            if (i + 1 == shares.length || filled + shares[i + 1] / 2 > even) {
                readers.add(new PrefetchingReader<>(this, pieces.subList(from, i + 1)));
                from = i + 1;
                filled = 0;
            }
        }
    }

    /**
     * Reports rows of a file that Flink's reader takes, and that are in no piece.
     *
     * @param reason as {@link FileRowRange#fallbackReason}
     */
    public void countHostDecoded(DataFile file, String reason) {
        hostDecoded.add(file, reason);
    }

    double batchShare(P piece) {
        return Math.max(
                piece.batchShare(context.memory().scanBatchBytes()),
                (double) piece.hostBytes() / LOAD_BYTES);
    }

    /**
     * Reserves host memory for a load, or gives null if the limit on host memory leaves no room for
     * reading ahead. The caller closes the result.
     *
     * @param forced whether to give a result even then
     */
    public @Nullable LoadResources tryReserve(long bytes, boolean forced) {
        Optional<Reservation> room = context.memory().tryReserveHost(bytes);
        if (room.isEmpty() && !forced) {
            return null;
        }
        return new LoadResources(
                context.memory(), allocator, room.orElse(() -> {}), room.isPresent() ? bytes : 0);
    }

    /**
     * Starts to load pieces, or gives null if the host cap has no room for reading them ahead.
     *
     * @param forced whether to start all the same
     */
    @Nullable DecodingReader<B> tryLoad(List<P> pieces, boolean forced) {
        LoadResources resources =
                tryReserve(pieces.stream().mapToLong(FetchablePiece::hostBytes).sum(), forced);
        if (resources == null) {
            return null;
        }
        try (Scope scope = new Scope()) {
            scope.own(resources);
            DecodingReader<B> rows =
                    new DecodingReader<>(
                            context, hostDecoded, resources, format.start(pieces, resources));
            scope.transfer();
            return rows;
        }
    }
}
