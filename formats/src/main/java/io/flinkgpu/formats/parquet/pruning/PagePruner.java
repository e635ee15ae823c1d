package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.parquet.load.RowGroupPiece;
import io.flinkgpu.formats.parquet.load.SelectedPages;
import io.flinkgpu.formats.parquet.metadata.PageIndex;
import io.flinkgpu.formats.parquet.metadata.RowGroup;
import io.flinkgpu.formats.parquet.metadata.StoredLeaf;
import io.flinkgpu.formats.pruning.ValueSummary;
import io.flinkgpu.formats.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leaves out the pages of a row group that its page index rules out, for one task. Reading an index
 * takes time, so the task gives up on them where they find little.
 */
@Internal
public final class PagePruner {
    private static final Logger LOG = LoggerFactory.getLogger(PagePruner.class);

    private final Supplier<List<RowGroupFilter>> filters;
    private final boolean utcTimestamps;
    private final LookupBudget budget = new LookupBudget();

    /**
     * @param filters asked for when the first page index is met
     */
    public PagePruner(Supplier<List<RowGroupFilter>> filters, boolean utcTimestamps) {
        this.filters = Caches.memoize(filters);
        this.utcTimestamps = utcTimestamps;
    }

    /** The same pieces, with fewer pages, and without those that have none left. */
    public List<RowGroupPiece> prune(List<RowGroupPiece> pieces) {
        if (pieces.stream().noneMatch(PagePruner::isPrunable)
                || filters.get().stream().allMatch(filter -> filter.conjuncts().isEmpty())) {
            return pieces;
        }
        return budget.lookUp(pieces, piece -> piece.file().path(), this::prune);
    }

    /** Deleted rows are known by their position among all rows of the row group. */
    private static boolean isPrunable(RowGroupPiece piece) {
        return piece.fallbackReason().isEmpty()
                && piece.deleted().isEmpty()
                && piece.group().chunks().get(0).getOffsetIndexReference() != null;
    }

    private Optional<RowGroupPiece> prune(RowGroupPiece piece) {
        if (!isPrunable(piece)) {
            return Optional.of(piece);
        }
        RowGroup group = piece.group();
        try (ByteSource source = Storage.open(piece.file())) {
            BitSet wanted = new BitSet();
            wanted.set(0, (int) group.rows());
            for (RowGroupFilter filter : filters.get()) {
                ruleOut(wanted, filter, group, source);
            }
            if (wanted.isEmpty()) {
                return Optional.empty();
            }
            // Columns whose pages end at different rows are then decoded one after another.
            if (wanted.cardinality() > group.rows() / 2) {
                return Optional.of(piece);
            }
            List<SelectedPages> parts = new ArrayList<>();
            List<StoredLeaf> leaves = group.file().leaves();
            for (int i = 0; i < leaves.size(); i++) {
                ColumnChunkMetaData chunk = group.chunks().get(i);
                // The leaves of a nested column must hold the same rows, and an index does not
                // count their values.
                parts.add(
                        leaves.get(i).nested()
                                ? SelectedPages.whole(chunk)
                                : SelectedPages.holding(
                                        wanted, chunk, PageIndex.locations(source, chunk)));
            }
            return Optional.of(piece.withParts(parts));
        } catch (IOException | RuntimeException e) {
            LOG.debug("Row group {} of {} is read whole", group.index(), piece.file().path(), e);
            return Optional.of(piece);
        }
    }

    /** Clears the rows of each page whose own values, beside the other chunks', fail the filter. */
    private void ruleOut(BitSet wanted, RowGroupFilter filter, RowGroup group, ByteSource source)
            throws IOException {
        FilteredRowGroup filtered =
                new FilteredRowGroup(filter, group.file().footer(), group.index(), utcTimestamps);
        for (int position :
                ValueSummary.columns(filter.conjuncts()).filter(filtered::isTrusted).toArray()) {
            List<PageIndex.Content> contents = PageIndex.contents(source, filtered.chunk(position));
            List<PageIndex.Location> pages = PageIndex.locations(source, filtered.chunk(position));
            for (int i = 0; contents.size() == pages.size() && i < pages.size(); i++) {
                Statistics<?> range = contents.get(i).range();
                ValueSummary page =
                        range == null
                                ? ValueSummary.MISSING
                                : filtered.narrowed(position, contents.get(i).mayHoldNull(), range);
                if (!filtered.mayPass(position, page)) {
                    wanted.clear(pages.get(i).firstRow(), pages.get(i).endRow());
                }
            }
        }
    }
}
