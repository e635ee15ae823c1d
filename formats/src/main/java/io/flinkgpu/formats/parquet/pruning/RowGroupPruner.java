package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.formats.parquet.metadata.ParquetFooters;
import io.flinkgpu.formats.pruning.DynamicFilter;
import io.flinkgpu.formats.scan.FilePart;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Drops from one task's splits the row groups that cannot hold a wanted row: those whose statistics
 * fail a dynamic filter, and those that a {@link ValueLookup} rules out. A lookup costs a read, so
 * the task stops making them if they find little.
 */
@Internal
public final class RowGroupPruner implements UnaryOperator<List<FilePart>> {
    private final boolean utcTimestamps;
    private final DynamicFilter wanted;
    private final RowGroupFilter keys;
    private final ValueLookup lookup;
    private final ValueLookup keyLookup;
    private final LookupBudget budget = new LookupBudget();

    public RowGroupPruner(RowGroupFilter filter, DynamicFilter wanted, boolean utcTimestamps) {
        this.utcTimestamps = utcTimestamps;
        this.wanted = wanted;
        this.keys = new RowGroupFilter(wanted.columns(), wanted.onStoredColumns());
        this.lookup = new ValueLookup(filter, utcTimestamps);
        this.keyLookup = new ValueLookup(keys, utcTimestamps);
    }

    @Override
    public List<FilePart> apply(List<FilePart> all) {
        List<FilePart> parts = wanted.inWantedFolders(all);
        boolean looksUp = (lookup.isUseful() || keyLookup.isUseful()) && !budget.isSpent();
        if (keys.conjuncts().isEmpty() && !looksUp) {
            return parts;
        }
        List<FilePart> groups = rowGroupsWithWantedKeys(parts);
        return FilePart.joinNeighbours(
                looksUp
                        ? budget.lookUp(groups, group -> group.file().path(), this::lookUp)
                        : groups);
    }

    private Optional<FilePart> lookUp(FilePart group) {
        return lookup.mayPass(group.file(), group.firstBlock())
                        && lookup.mayPassBloomFilters(group.file(), group.firstBlock())
                        && keyLookup.mayPassBloomFilters(group.file(), group.firstBlock())
                ? Optional.of(group)
                : Optional.empty();
    }

    private List<FilePart> rowGroupsWithWantedKeys(List<FilePart> parts) {
        List<ParquetMetadata> footers =
                ParquetFooters.readAll(parts.stream().map(FilePart::file).toList());
        List<FilePart> groups = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            ParquetMetadata footer = footers.get(i);
            IntPredicate mayPass = keys.bind(footer, utcTimestamps);
            parts.get(i)
                    .blocks(index -> footer.getBlocks().get(index).getRowCount())
                    .filter(group -> mayPass.test(group.firstBlock()))
                    .forEach(groups::add);
        }
        return groups;
    }
}
