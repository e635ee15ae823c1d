package io.flinkgpu.formats.table;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.service.Services;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a table so that several scans of one job see the same files, although the JobManager starts
 * them at different times. A top-N whose second scan looks for the keys that its first has found
 * would otherwise lose rows if the table were overwritten in between.
 */
@Internal
public final class SharedListing implements ScanTable {
    private static final long serialVersionUID = 1L;

    /** An entry lasts while a job holds a scan that has used it. */
    private static final class Listings {
        final ConcurrentMap<UUID, Listing> byGroup = Caches.withWeakValues();
    }

    private final ScanTable table;
    private final UUID group;
    private final UUID scan = UUID.randomUUID();

    @SuppressWarnings("unused") // It keeps the entry alive.
    private transient @Nullable Listing used;

    private static final class Listing {
        final Set<UUID> scans = ConcurrentHashMap.newKeySet();
        private @Nullable List<DataFile> files;

        synchronized List<DataFile> files(ScanTable table) {
            if (files == null) {
                files = table.list();
            }
            return files;
        }
    }

    /**
     * @param group the same for the scans that share their files
     */
    public SharedListing(ScanTable table, UUID group) {
        this.table = table;
        this.group = group;
    }

    /** A scan that asks again belongs to a new run of its job, which gets a new listing. */
    @Override
    public List<DataFile> list() {
        Listings listings = Services.ofProcess().get(Listings.class, Listings::new);
        Listing listing =
                listings.byGroup.compute(
                        group,
                        (key, known) ->
                                known == null || known.scans.contains(scan)
                                        ? new Listing()
                                        : known);
        listing.scans.add(scan);
        used = listing;
        return listing.files(table);
    }

    @Override
    public Literal constant(DataFile file, ScanColumn column) {
        return table.constant(file, column);
    }

    @Override
    public DeletedRows deletedRows(DataFile file) {
        return table.deletedRows(file);
    }
}
