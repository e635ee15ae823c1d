package io.flinkgpu.formats.loader;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.runtime.batch.Batch;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the pieces that make up about one batch, and can start to fetch them before the batch is
 * asked for. If host memory is short, it loads fewer of them at a time.
 */
final class PrefetchingReader<P extends FetchablePiece> implements BatchReader {
    /** Shares that add up to exactly one batch may come out a little over. */
    private static final double FULL = 1 + 1e-9;

    private final Loader<P, ?> loader;
    private List<P> unloaded;
    private @Nullable BatchReader loaded;
    private boolean begun;

    /** How much of a batch the pieces take, and those of them that came last. */
    private double share;

    private double lastShare;

    PrefetchingReader(Loader<P, ?> loader, List<P> pieces) {
        this.loader = loader;
        setPieces(pieces);
    }

    private void setPieces(List<P> pieces) {
        unloaded = pieces;
        share = pieces.stream().mapToDouble(loader::batchShare).sum();
        lastShare = share;
    }

    @Override
    public boolean hasRoom() {
        return !begun && share + lastShare <= FULL;
    }

    @Override
    @SuppressWarnings("unchecked") // The runs of one loader have one type of piece.
    public boolean takeRowsFrom(BatchReader later) {
        return !begun
                && later instanceof PrefetchingReader<?> run
                && run.loader == loader
                && run.unloaded.get(0).shape().equals(unloaded.get(0).shape())
                && takeFrom((PrefetchingReader<P>) run);
    }

    private boolean takeFrom(PrefetchingReader<P> later) {
        List<P> offered = later.unloaded;
        double before = share;
        double filled = share;
        int taken = 0;
        for (; taken < offered.size(); taken++) {
            filled += loader.batchShare(offered.get(taken));
            if (filled > FULL) {
                break;
            }
        }
        setPieces(Stream.concat(unloaded.stream(), offered.stream().limit(taken)).toList());
        lastShare = share - before;
        later.setPieces(offered.subList(taken, offered.size()));
        return taken == offered.size();
    }

    @Override
    public boolean readAhead() {
        return loaded != null || (!unloaded.isEmpty() && tryLoad(unloaded.size(), false));
    }

    @Override
    public @Nullable Batch next() {
        while (loaded != null || !unloaded.isEmpty()) {
            for (int count = unloaded.size(); loaded == null; count /= 2) {
                tryLoad(count, count == 1);
            }
            Batch batch = loaded.next();
            if (batch != null) {
                return batch;
            }
            close();
        }
        return null;
    }

    private boolean tryLoad(int count, boolean forced) {
        loaded = loader.tryLoad(unloaded.subList(0, count), forced);
        if (loaded != null) {
            begun = true;
            unloaded = unloaded.subList(count, unloaded.size());
        }
        return loaded != null;
    }

    @Override
    public void close() {
        BatchReader closed = loaded;
        loaded = null;
        if (closed != null) {
            closed.close();
        }
    }
}
