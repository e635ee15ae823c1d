package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.SegmentedReductionAggregation;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;
import io.flinkgpu.runtime.engine.cudf.Workspace;

/** The elements of all the arrays of a frame, as one column. */
final class Elements {
    private final Frame arrays;
    private final Workspace work;
    private final ColumnView sizes;
    private final ColumnVector indexLists;
    private final DType type;

    /** Has a row for each element. */
    private final Frame frame;

    private final Numbers indexes;
    private final Value values;

    Elements(Nested array) {
        arrays = array.start().frame();
        work = arrays.work();
        sizes = work.replaceNulls(array.size().column(), 0);
        indexLists =
                work.own(
                        ColumnVector.sequence(
                                work.repeat(DType.INT32, 0, arrays.rowCount()), sizes));
        type = CudfTypes.of(array.type().getChildren().get(0));
        ColumnView all = work.own(indexLists.getChildColumnView(0));
        frame = arrays.withRows((int) all.getRowCount());
        indexes = Numbers.ints(frame, Value.of(all));
        values =
                isEmpty()
                        ? Value.NULL
                        : array.at(Numbers.ints(frame, spread(array.start().value())))
                                .element(indexes);
    }

    boolean hasNulls() {
        return !isEmpty() && values.hasNulls();
    }

    /** From 0 in each array, and NULL if it lacks the value. NULL equals NULL. */
    Numbers firstIndexOf(Value wanted) {
        if (isEmpty()) {
            return Numbers.ints(arrays, Value.NULL);
        }
        Value equal = frame.compare(BinaryOp.NULL_EQUALS, values, spread(wanted), type);
        return Numbers.ints(
                arrays,
                arrays.own(
                        indexes.onlyIf(equal)
                                .column()
                                .segmentedReduce(
                                        work.own(indexLists.getListOffsetsView()),
                                        SegmentedReductionAggregation.min(),
                                        NullPolicy.EXCLUDE,
                                        DType.INT32)));
    }

    private boolean isEmpty() {
        return frame.rowCount() == 0;
    }

    /** Gives each element its array's value. */
    private Value spread(Value ofArrays) {
        if (ofArrays.isConstant()) {
            return ofArrays;
        }
        Table table = work.own(new Table(work.own(ofArrays.column().copyToColumnVector())));
        return Value.of(work.own(table.repeat(sizes)).getColumn(0));
    }
}
