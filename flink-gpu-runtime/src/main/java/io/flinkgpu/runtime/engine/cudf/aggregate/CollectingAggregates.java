package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.HyperLogLog;
import io.flinkgpu.runtime.engine.Reduction;
import io.flinkgpu.runtime.engine.cudf.column.BinarySearches;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.column.FloatKeys;
import io.flinkgpu.runtime.engine.cudf.column.ListColumn;
import io.flinkgpu.runtime.engine.cudf.column.Sorting;
import io.flinkgpu.runtime.engine.cudf.column.WordColumn;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Computes on the GPU the aggregates that give each group a list or a map, as for ARRAY_AGG,
 * COLLECT, PERCENTILE and APPROX_COUNT_DISTINCT. They work on items, which are input rows or the
 * elements of partial results, each with the number of its group. cuDF's own list aggregation is
 * not used, because it would make cuDF sort for every other aggregate too.
 */
final class CollectingAggregates {
    private static final LogicalType GROUP = CudfTypes.ROW_NUMBER;
    private static final int DOUBLE_FRACTION_BITS = 52;

    private final Workspace work;
    private final int groupCount;
    private final LogicalType resultType;

    private CollectingAggregates(Workspace work, int groupCount, LogicalType resultType) {
        this.work = work;
        this.groupCount = groupCount;
        this.resultType = resultType;
    }

    /**
     * @param aggregation which has run
     */
    static ColumnView reduce(
            Workspace results, AggregationPass aggregation, Batch batch, Reduction reduction) {
        try (Workspace work = new Workspace()) {
            CollectingAggregates lists =
                    new CollectingAggregates(
                            work, aggregation.groupCount(), reduction.resultType());
            return results.vector(
                    batch.rowCount() == 0
                            ? lists.withoutItems()
                            : lists.reduce(aggregation.groupOfEachRow(), batch, reduction));
        }
    }

    private ColumnView reduce(ColumnView groups, Batch batch, Reduction reduction) {
        Column column = batch.column(reduction.column());
        ColumnVector values = CudfColumn.vector(column);
        if (values.getNullCount() == batch.rowCount() && reduction.kind() != Reduction.Kind.LIST) {
            return withoutItems();
        }
        return switch (reduction.kind()) {
            case LIST -> {
                ColumnVector mask = CudfColumn.vector(batch.column(reduction.column() - 1));
                yield lists(work.own(work.table(List.of(groups, work.wide(column))).filter(mask)));
            }
            case HISTOGRAM -> {
                Column weights = batch.column(reduction.column() - 1);
                Table items =
                        withoutNulls(
                                groups,
                                FloatKeys.withOneNan(work, values),
                                CudfColumn.vector(weights));
                yield maps(items, weights.type(), Reduction.Kind.SUM);
            }
            case REGISTERS -> registers(withoutNulls(groups, values), column.type());
            default -> merge(groups, new ListColumn(work, values), reduction.kind());
        };
    }

    /** The rows that have a value in the second column. */
    private Table withoutNulls(ColumnView... columns) {
        Table all = work.table(List.of(columns));
        return columns[1].getNullCount() == 0
                ? all
                : work.own(all.filter(work.own(columns[1].isNotNull())));
    }

    private ColumnView registers(Table items, LogicalType type) {
        WordColumn index = work.own(XxHash.of(items.getColumn(1), type));
        // With a 1 appended, the exponent of the rank's bits as a double is their length.
        WordColumn rank = work.own(new WordColumn(index.column()));
        rank.and((1L << HyperLogLog.RANK_BITS) - 1).times(2).plus(1);
        try (Workspace scratch = new Workspace()) {
            ColumnView doubles = scratch.cast(rank.column(), DType.FLOAT64);
            rank.replaceWith(FloatKeys.bits(scratch, doubles).copyToColumnVector());
        }
        rank.shiftRight(DOUBLE_FRACTION_BITS)
                .times(-1)
                .plus(Double.MAX_EXPONENT + HyperLogLog.RANK_BITS + 1);
        index.shiftRight(HyperLogLog.RANK_BITS);
        return maps(
                work.table(
                        List.of(
                                items.getColumn(0),
                                work.cast(index.column(), DType.INT16),
                                work.cast(rank.column(), DType.INT32))),
                HyperLogLog.RANK,
                Reduction.Kind.MAX);
    }

    private ColumnView merge(ColumnView groups, ListColumn partials, Reduction.Kind kind) {
        if (partials.elementCount() == 0) {
            return withoutItems();
        }
        ColumnView owners = partials.spread(groups);
        ColumnView elements = partials.elements();
        if (kind == Reduction.Kind.MERGED_LISTS) {
            return lists(work.table(List.of(owners, elements)));
        }
        return maps(
                work.table(List.of(owners, work.child(elements, 0), work.child(elements, 1))),
                elementType().getChildren().get(1),
                kind == Reduction.Kind.MERGED_HISTOGRAMS ? Reduction.Kind.SUM : Reduction.Kind.MAX);
    }

    /**
     * @param items groups and elements
     */
    private ColumnView lists(Table items) {
        if (items.getRowCount() == 0) {
            return withoutItems();
        }
        Table sorted = byGroup(items);
        ColumnView sizes = sizes(sorted.getColumn(0));
        return ListColumn.ofSizes(
                        work,
                        work.replace(sizes, work.compare(BinaryOp.EQUAL, sizes, 0), null),
                        sorted.getColumn(1))
                .column();
    }

    /**
     * @param items at least one row of a group, a key and a number
     * @param kind reduces the numbers of a group's equal keys
     */
    private ColumnView maps(Table items, LogicalType numberType, Reduction.Kind kind) {
        List<LogicalType> entry = elementType().getChildren();
        Batch entries =
                work.own(
                        GroupedReductions.groupAndReduce(
                                work.own(
                                        work.export(
                                                List.of(GROUP, entry.get(0), numberType), items)),
                                new int[] {0, 1},
                                List.of(new Reduction(kind, 2, entry.get(1)))));
        Table sorted = byGroup(work.table(entries.columns().stream().map(work::wide).toList()));
        return ListColumn.ofSizes(
                        work,
                        sizes(sorted.getColumn(0)),
                        work.struct(List.of(sorted.getColumn(1), sorted.getColumn(2))))
                .column();
    }

    private Table byGroup(Table items) {
        return groupCount == 1 ? items : Sorting.stablyByFirstColumn(work, items);
    }

    private ColumnView sizes(ColumnView sortedGroups) {
        List<ColumnView> all = List.of(work.rowNumbers(groupCount));
        return work.binary(
                BinaryOp.SUB,
                BinarySearches.countUpTo(work, sortedGroups, all.get(0)),
                BinarySearches.countBelow(work, List.of(sortedGroups), all),
                DType.INT32);
    }

    private ColumnView withoutItems() {
        return resultType.is(LogicalTypeRoot.ARRAY)
                ? work.nulls(resultType, groupCount)
                : work.own(
                        work.nulls(elementType(), 0)
                                .makeListFromOffsets(
                                        groupCount, work.repeat(DType.INT32, 0, groupCount + 1)));
    }

    private LogicalType elementType() {
        return PhysicalType.childTypes(resultType).get(0);
    }
}
