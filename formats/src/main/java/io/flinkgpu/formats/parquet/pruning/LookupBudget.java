package io.flinkgpu.formats.parquet.pruning;

import io.flinkgpu.formats.files.ParallelReads;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.core.fs.Path;

/**
 * Limits how many page indexes, dictionaries and Bloom filters one task reads. The task goes on
 * reading them only for as long as they let it skip data.
 */
final class LookupBudget {
    /** How many lookups a task makes at first, and how many more each one that helps earns. */
    static final int LOOKUPS = 8;

    private long left = LOOKUPS;

    boolean isSpent() {
        return left == 0;
    }

    /**
     * Narrows row groups in parallel, and keeps their order.
     *
     * @param lookup gives what is left of one: itself, a part of it, or nothing
     */
    <T> List<T> lookUp(List<T> groups, Function<T, Path> fileOf, Function<T, Optional<T>> lookup) {
        List<T> rest = groups;
        List<T> kept = new ArrayList<>();
        while (left > 0 && !rest.isEmpty()) {
            int count = (int) Math.min(left, rest.size());
            List<Optional<T>> found = ParallelReads.map(rest.subList(0, count), fileOf, lookup);
            left -= count;
            for (int i = 0; i < count; i++) {
                found.get(i).ifPresent(kept::add);
                if (!found.get(i).equals(Optional.of(rest.get(i)))) {
                    left += LOOKUPS;
                }
            }
            rest = rest.subList(count, rest.size());
        }
        kept.addAll(rest);
        return kept;
    }
}
