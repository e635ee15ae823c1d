package io.flinkgpu.formats.parquet;

import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.WantedKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * Leaves row groups out of one task's splits: those without the keys that its joins want, and those
 * that a {@link ValueLookup} rules out. A lookup costs a read, so the task gives up on them where
 * they find little.
 */
final class RowGroupPruner implements UnaryOperator<List<FilePart>> {
    /** How many lookups a task makes at first, and how many more each row group left out earns. */
    static final int LOOKUPS = 8;

    private final ParquetScan scan;
    private final WantedKeys wanted;
    private final RowGroupFilter keys;
    private final ValueLookup lookup;
    private long lookupsLeft;

    RowGroupPruner(ParquetScan scan, WantedKeys wanted) {
        this.scan = scan;
        this.wanted = wanted;
        this.keys = new RowGroupFilter(scan.columns(), wanted.onStoredColumns());
        this.lookup = new ValueLookup(scan.filter(), scan.utcTimestamps());
        this.lookupsLeft = lookup.isUseful() ? LOOKUPS : 0;
    }

    @Override
    public List<FilePart> apply(List<FilePart> all) {
        List<FilePart> parts = wanted.inWantedFolders(all);
        if (keys.conjuncts().isEmpty() && lookupsLeft == 0) {
            return parts;
        }
        List<FilePart> rest = rowGroupsWithWantedKeys(parts);
        List<FilePart> kept = new ArrayList<>();
        while (lookupsLeft > 0 && !rest.isEmpty()) {
            int count = (int) Math.min(lookupsLeft, rest.size());
            List<Boolean> mayPass =
                    ParallelReads.map(
                            rest.subList(0, count),
                            group -> group.file().path(),
                            group -> lookup.mayPass(group.file(), group.firstBlock()));
            lookupsLeft -= count;
            for (int i = 0; i < count; i++) {
                if (mayPass.get(i)) {
                    kept.add(rest.get(i));
                } else {
                    lookupsLeft += LOOKUPS;
                }
            }
            rest = rest.subList(count, rest.size());
        }
        kept.addAll(rest);
        return FilePart.joinNeighbours(kept);
    }

    private List<FilePart> rowGroupsWithWantedKeys(List<FilePart> parts) {
        List<ParquetMetadata> footers =
                ParquetFooters.readAll(parts.stream().map(FilePart::file).toList());
        List<FilePart> groups = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            ParquetMetadata footer = footers.get(i);
            IntPredicate mayPass = keys.bind(footer, scan.utcTimestamps());
            parts.get(i)
                    .blocks(index -> footer.getBlocks().get(index).getRowCount())
                    .filter(group -> mayPass.test(group.firstBlock()))
                    .forEach(groups::add);
        }
        return groups;
    }
}
