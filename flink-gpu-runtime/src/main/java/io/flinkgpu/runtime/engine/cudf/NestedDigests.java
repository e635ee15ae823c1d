package io.flinkgpu.runtime.engine.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.SegmentedReductionAggregation;
import io.flinkgpu.runtime.engine.NestedKeyDigest;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.Optional;

/** Computes the {@link NestedKeyDigest} of each row of a nested column. */
final class NestedDigests {

    private NestedDigests() {}

    static ColumnView of(Workspace work, ColumnView column) {
        int rows = (int) column.getRowCount();
        if (column.getNullCount() == rows) {
            return work.repeat(DType.INT64, 0, rows);
        }
        ColumnView sums =
                switch (column.getType().getTypeId()) {
                    case STRUCT -> ofFields(work, column);
                    case LIST -> ofElements(work, column);
                    case STRING -> ofStrings(work, column);
                    default -> work.cast(work.unscaled(column), DType.INT64);
                };
        ColumnView product = work.apply(BinaryOp.MUL, sums, NestedKeyDigest.MULTIPLIER);
        ColumnView digests =
                work.binary(
                        BinaryOp.BITWISE_XOR,
                        product,
                        work.apply(BinaryOp.SHIFT_RIGHT, product, Integer.SIZE),
                        DType.INT64);
        return column.getNullCount() == 0
                ? digests
                : work.replace(digests, work.own(column.isNull()), 0);
    }

    private static ColumnView ofStrings(Workspace work, ColumnView strings) {
        ColumnVector md5 = work.own(ColumnVector.md5Hash(work.replaceNulls(strings, "")));
        ColumnVector digits = work.own(md5.substring(0, Long.BYTES));
        return work.own(
                new ColumnView(
                        DType.INT64,
                        strings.getRowCount(),
                        Optional.of(0L),
                        digits.getData(),
                        null));
    }

    private static ColumnView ofFields(Workspace work, ColumnView rows) {
        ColumnView sum = of(work, work.child(rows, 0));
        for (int i = 1; i < rows.getNumChildren(); i++) {
            sum =
                    work.binary(
                            BinaryOp.ADD,
                            work.apply(BinaryOp.MUL, sum, NestedKeyDigest.MULTIPLIER),
                            of(work, work.child(rows, i)),
                            DType.INT64);
        }
        return sum;
    }

    private static ColumnView ofElements(Workspace work, ColumnView lists) {
        ColumnView lengths = work.cast(work.own(lists.countElements()), DType.INT64);
        ColumnView elements = work.child(lists, 0);
        if (elements.getRowCount() == 0) {
            return lengths;
        }
        ColumnView sums =
                work.own(
                        of(work, elements)
                                .segmentedReduce(
                                        work.own(lists.getListOffsetsView()),
                                        SegmentedReductionAggregation.sum()));
        return work.binary(BinaryOp.ADD, lengths, work.replaceNulls(sums, 0), DType.INT64);
    }
}
