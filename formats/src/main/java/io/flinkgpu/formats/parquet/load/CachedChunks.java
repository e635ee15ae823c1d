package io.flinkgpu.formats.parquet.load;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.storage.FileVersion;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.memory.ColumnCache;
import java.time.Instant;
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
    private final boolean usable;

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
        if (cache.isOn() && pieces.size() <= Math.max(MOST_SMALL_GROUPS, rows / SMALL_GROUP_ROWS)) {
            for (RowGroupPiece piece : pieces) {
                if (piece.rows() == piece.group().rows() && piece.rows() > 0) {
                    ParquetFooters.provenVersion(piece.file())
                            .ifPresent(version -> versions.put(piece.group(), version));
                }
            }
        }
        this.usable = versions.size() == pieces.size() && rows <= Integer.MAX_VALUE;
    }

    /** Whether the cache now has the stored column at this position, for all these row groups. */
    boolean contains(List<RowGroupPiece> pieces, int position) {
        return usable && cache.contains(parts(pieces, position));
    }

    /** A column that the cache has {@link #contains contained}, or null if it was dropped since. */
    @Nullable Column read(List<RowGroupPiece> pieces, int position) {
        return cache.read(parts(pieces, position));
    }

    /**
     * Offers columns that have just been decoded, by their positions. It looks at the files again
     * first, since a path may have led to another file by the time that it was read.
     */
    void offer(List<RowGroupPiece> pieces, Map<Integer, Column> decoded) {
        if (usable && !decoded.isEmpty() && areUnchanged(pieces)) {
            decoded.forEach((position, column) -> cache.offer(parts(pieces, position), column));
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
        return pieces.stream()
                .map(RowGroupPiece::group)
                .map(
                        group ->
                                new ColumnCache.Part(
                                        new Key(
                                                requireNonNull(versions.get(group)),
                                                group.index(),
                                                stored.get(position),
                                                zone),
                                        (int) group.rows()))
                .toList();
    }
}
