package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.JoinTable;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.step.RowNumbers;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.BigIntType;

/**
 * A hash table over the distinct keys of a build side, for semi and anti joins whose keys repeat
 * often. It matches a probe row with the number of its key's group, so its work does not depend on
 * how many build rows share a key.
 */
final class KeyGroups implements JoinTable {
    private static final int FEW_ROWS = 16;

    private final JoinTable distinctKeys;
    private final RowPairs members;
    private final Scope owned;

    private KeyGroups(JoinTable distinctKeys, RowPairs members, Scope owned) {
        this.distinctKeys = distinctKeys;
        this.members = members;
        this.owned = owned;
    }

    /** Empty if no key has so many rows that testing all its pairs costs more than grouping. */
    static Optional<JoinTable> ifKeysRepeat(Batch keys, boolean nullsEqual, Engine engine) {
        int[] all = IntStream.range(0, keys.columnCount()).toArray();
        try (Scope owned = new Scope();
                Batch sizes =
                        engine.groupAndReduce(
                                keys,
                                all,
                                List.of(
                                        new Reduction(
                                                Reduction.Kind.COUNT_ROWS, -1, new BigIntType())));
                Batch largest =
                        engine.groupAndReduce(
                                sizes,
                                new int[0],
                                List.of(
                                        new Reduction(
                                                Reduction.Kind.MAX,
                                                all.length,
                                                new BigIntType())));
                Batch distinct = sizes.select(all)) {
            if (keys.rowCount() == 0
                    || RowNumbers.download(engine, largest.column(0))[0] <= FEW_ROWS) {
                return Optional.empty();
            }
            JoinTable table = owned.own(engine.buildJoinTable(distinct, nullsEqual));
            return Optional.of(
                    new KeyGroups(
                            table, owned.own(byGroup(table, keys, engine)), owned.transfer()));
        }
    }

    /** Borrowed: the build rows, as {@link #groupsOf} gives them. */
    RowPairs members() {
        return members;
    }

    /**
     * The rows that have one of the keys, each paired with the number of its group, and sorted by
     * group and row.
     */
    RowPairs groupsOf(Batch keys, Engine engine) {
        return byGroup(distinctKeys, keys, engine);
    }

    private static RowPairs byGroup(JoinTable table, Batch keys, Engine engine) {
        try (RowPairs found = table.match(keys, keys.rowCount()).orElseThrow();
                Batch numbers = found.toBatch();
                Column order =
                        engine.sortOrder(numbers, List.of(RowPairs.BY_BUILD, RowPairs.BY_PROBE));
                Batch sorted = engine.gather(numbers, order)) {
            return RowPairs.of(sorted);
        }
    }

    @Override
    public Optional<RowPairs> match(Batch probeKeys, int maxPairs) {
        return distinctKeys.match(probeKeys, maxPairs);
    }

    @Override
    public long byteSize() {
        return distinctKeys.byteSize() + members.probe().byteSize() + members.build().byteSize();
    }

    @Override
    public void close() {
        owned.close();
    }
}
