package io.flinkgpu.runtime.engine.cudf.aggregate;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.cudf.column.BinarySearches;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.Sorting;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;

/**
 * Computes LISTAGG on the GPU, by joining the strings of each group. cuDF's own list aggregation is
 * not used, because it would make cuDF sort for every other aggregate too.
 */
final class StringAggregates {
    private static final int GROUP = 0;
    private static final int SEPARATOR = 1;
    private static final int VALUE = 2;

    private StringAggregates() {}

    /**
     * @param aggregation which has run
     */
    static ColumnView join(Workspace work, AggregationPass aggregation, Batch batch, int column) {
        ColumnVector values = CudfColumn.vector(batch.column(column));
        int groups = aggregation.groupCount();
        if (values.getNullCount() == values.getRowCount()) {
            return work.repeat(DType.STRING, null, groups);
        }
        Table all =
                work.table(
                        List.of(
                                aggregation.groupOfEachRow(),
                                CudfColumn.vector(batch.column(column - 1)),
                                values));
        Table sorted =
                Sorting.stablyByFirstColumn(
                        work, work.own(all.filter(work.own(values.isNotNull()))));
        ColumnVector offsets =
                BinarySearches.countBelow(
                        work,
                        List.of(sorted.getColumn(GROUP)),
                        List.of(work.rowNumbers(groups + 1)));
        Table separators =
                work.own(
                        work.table(List.of(sorted.getColumn(SEPARATOR)))
                                .gather(
                                        work.own(offsets.subVector(0, groups)),
                                        OutOfBoundsPolicy.NULLIFY));
        // An empty list gives NULL.
        return work.own(
                work.own(sorted.getColumn(VALUE).makeListFromOffsets(groups, offsets))
                        .stringConcatenateListElements(separators.getColumn(0)));
    }
}
