package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import java.util.List;

/** A run of items for each row of a frame, laid end to end as the rows of another frame. */
final class Runs {
    private final Workspace work;
    private final ColumnView sizes;
    private final ColumnVector indexLists;
    private final Frame frame;
    private final Numbers indexes;

    /**
     * @param lengths in which NULL counts as 0, and whose sum fits an int
     */
    Runs(Numbers lengths) {
        Frame rows = lengths.frame();
        work = rows.work();
        sizes = work.replaceNulls(lengths.column(), 0);
        indexLists =
                work.own(
                        ColumnVector.sequence(work.repeat(DType.INT32, 0, rows.rowCount()), sizes));
        ColumnView all = work.own(indexLists.getChildColumnView(0));
        frame = rows.withRows((int) all.getRowCount());
        indexes = Numbers.ints(frame, Value.of(all));
    }

    /** Has a row for each item. */
    Frame frame() {
        return frame;
    }

    boolean isEmpty() {
        return frame.rowCount() == 0;
    }

    /** Each item's place in its run, from 0. */
    Numbers indexes() {
        return indexes;
    }

    /** Where each run starts, and where the last one ends. */
    ColumnView offsets() {
        return work.own(indexLists.getListOffsetsView());
    }

    /** Gives each item its row's value. */
    Value spread(Value ofRows) {
        if (ofRows.isConstant()) {
            return ofRows;
        }
        Table table = work.table(List.of(ofRows.column()));
        return Value.of(work.own(table.repeat(sizes)).getColumn(0));
    }

    Numbers spread(Numbers ofRows) {
        return Numbers.of(frame, spread(ofRows.value()), ofRows.type());
    }
}
