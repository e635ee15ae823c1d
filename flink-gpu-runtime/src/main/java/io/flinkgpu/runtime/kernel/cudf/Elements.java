package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.NullPolicy;
import ai.rapids.cudf.SegmentedReductionAggregation;
import io.flinkgpu.runtime.engine.cudf.CudfTypes;

/** The elements of all the arrays of a frame, as one column to search. */
final class Elements {
    private final Frame arrays;
    private final Runs runs;
    private final DType type;
    private final Value values;

    Elements(Nested array) {
        arrays = array.start().frame();
        runs = new Runs(array.size());
        type = CudfTypes.of(array.type().getChildren().get(0));
        values =
                runs.isEmpty()
                        ? Value.NULL
                        : array.at(runs.spread(array.start())).element(runs.indexes()).read();
    }

    boolean hasNulls() {
        return !runs.isEmpty() && values.hasNulls();
    }

    /** From 0 in each array, and NULL if it lacks the value. NULL equals NULL. */
    Numbers firstIndexOf(Value wanted) {
        if (runs.isEmpty()) {
            return Numbers.ints(arrays, Value.NULL);
        }
        Value equal = runs.frame().compare(BinaryOp.NULL_EQUALS, values, runs.spread(wanted), type);
        return Numbers.ints(
                arrays,
                arrays.own(
                        runs.indexes()
                                .onlyIf(equal)
                                .column()
                                .segmentedReduce(
                                        runs.offsets(),
                                        SegmentedReductionAggregation.min(),
                                        NullPolicy.EXCLUDE,
                                        DType.INT32)));
    }
}
