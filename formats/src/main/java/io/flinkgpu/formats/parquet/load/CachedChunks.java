package io.flinkgpu.formats.parquet.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.storage.FileVersion;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.memory.ColumnCache;
import io.flinkgpu.runtime.memory.Reservation;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Finds and keeps the columns of one load's row groups in the {@link ColumnCache}. It uses the
 * cache only for whole row groups, and only if the job has proved each file's version and its own
 * right to read the file, which it does as it gets the footer.
 */
@Internal
public final class CachedChunks {
    /** Each chunk is a copy of its own, so very many small ones would slow their first scan. */
    private static final int MOST_SMALL_GROUPS = 16;

    private static final int SMALL_GROUP_ROWS = 100_000;

    private final ColumnCache cache;
    private final List<ScanColumn> stored;
    private final @Nullable TimeZone zone;
    private final Map<RowGroup, FileVersion> versions = new IdentityHashMap<>();
    private boolean usable;

    /**
     * All that decides the values of a decoded chunk.
     *
     * @param zone the one that timestamps are shifted to, if any
     */
    private record Key(
            FileVersion file, int rowGroup, ScanColumn column, @Nullable TimeZone zone) {}

    /**
     * @param columns the scan's, with those that the files do not store
     */
    public CachedChunks(
            ColumnCache cache,
            List<ScanColumn> columns,
            boolean utcTimestamps,
            List<RowGroupPiece> pieces) {
        this.cache = cache;
        this.stored =
                IntStream.range(0, columns.size())
                        .filter(i -> !pieces.get(0).shape().constantPositions().contains(i))
                        .mapToObj(columns::get)
                        .toList();
        this.zone = utcTimestamps ? null : TimeZone.getDefault();
        long rows = pieces.stream().mapToLong(RowGroupPiece::rows).sum();
        if (stored.stream().anyMatch(column -> cache.keeps(column.scans()))
                && pieces.size() <= Math.max(MOST_SMALL_GROUPS, rows / SMALL_GROUP_ROWS)) {
            for (RowGroupPiece piece : pieces) {
                if (piece.rows() == piece.group().rows() && piece.rows() > 0) {
                    ParquetFooters.provenVersion(piece.file())
                            .ifPresent(version -> versions.put(piece.group(), version));
                }
            }
        }
        this.usable = versions.size() == pieces.size() && rows <= Integer.MAX_VALUE;
    }

    private boolean isKept(int position) {
        return usable && cache.keeps(stored.get(position).scans());
    }

    /** The indices of the row groups of which the cache now lacks the column at this position. */
    BitSet missing(List<RowGroupPiece> pieces, int position) {
        BitSet missing = new BitSet();
        for (int i = 0; i < pieces.size(); i++) {
            missing.set(i, !isKept(position) || !cache.contains(part(pieces.get(i), position)));
        }
        return missing;
    }

    /** As {@link ColumnCache#claim}, for all columns of these row groups. */
    Reservation claim(List<RowGroupPiece> pieces, Runnable beforeWaiting) {
        return cache.claim(
                IntStream.range(0, stored.size())
                        .filter(this::isKept)
                        .boxed()
                        .flatMap(position -> parts(pieces, position).stream())
                        .toList(),
                beforeWaiting);
    }

    /** Chunks that were not {@link #missing}, or null if one was dropped since. */
    @Nullable Column read(List<RowGroupPiece> pieces, int position) {
        return cache.read(parts(pieces, position));
    }

    /**
     * Looks at the files again after they were read, since a path may have led to another file by
     * then. If one has changed, this load makes no more use of the cache.
     *
     * @return whether what was read goes together with what the cache holds
     */
    boolean confirm(List<RowGroupPiece> pieces) {
        usable = usable && areUnchanged(pieces);
        return usable;
    }

    /** Offers chunks that have just been decoded, of files that were {@link #confirm confirmed}. */
    void offer(List<RowGroupPiece> pieces, int position, Column decoded) {
        if (isKept(position)) {
            cache.offer(parts(pieces, position), decoded);
        }
    }

    private boolean areUnchanged(List<RowGroupPiece> pieces) {
        Set<DataFile> seen = new HashSet<>();
        Instant now = Instant.now();
        return pieces.stream()
                .filter(piece -> seen.add(piece.file()))
                .allMatch(
                        piece ->
                                FileVersion.of(piece.file(), now)
                                        .equals(Optional.ofNullable(versions.get(piece.group()))));
    }

    private List<ColumnCache.Part> parts(List<RowGroupPiece> pieces, int position) {
        return pieces.stream().map(piece -> part(piece, position)).toList();
    }

    private ColumnCache.Part part(RowGroupPiece piece, int position) {
        RowGroup group = piece.group();
        ScanColumn column = stored.get(position);
        // The number of scans has no bearing on the values, and differs from job to job.
        Key key =
                new Key(requireNonNull(versions.get(group)), group.index(), column.readBy(1), zone);
        return new ColumnCache.Part(key, (int) group.rows(), column.scans());
    }
}
