package io.flinkgpu.formats.sink.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Checks a batch's columns for the cases that cuDF's ORC writer gets wrong. That writer encodes
 * each row group by itself, and makes mistakes when it joins their bits into one stripe. This class
 * tells when each row group therefore needs a stripe of its own, and declines the columns that cuDF
 * cannot write at all.
 */
final class OrcRowGroups {
    static final int ROWS = 10_000;

    private final Workspace work;
    private boolean needOwnStripes;

    OrcRowGroups(Workspace work) {
        this.work = work;
    }

    /** Whether a stripe may hold only one row group of the columns so far. */
    boolean needOwnStripes() {
        return needOwnStripes;
    }

    /**
     * @throws DeclinedException if cuDF cannot write the column in any stripes
     */
    void check(ColumnView column) {
        long rows = column.getRowCount();
        int groups = (int) ((rows + ROWS - 1) / ROWS);
        check(
                column,
                IntStream.rangeClosed(0, groups)
                        .map(group -> (int) Math.min(rows, (long) group * ROWS))
                        .toArray(),
                false);
    }

    /**
     * @param bounds the column's first row in each row group, and then its number of rows
     */
    private void check(ColumnView column, int[] bounds, boolean inList) {
        DType type = column.getType();
        int fewest =
                IntStream.range(1, bounds.length)
                        .map(i -> bounds[i] - bounds[i - 1])
                        .min()
                        .orElseThrow();
        // cuDF reads outside its memory for these, which ends all work on the GPU.
        if (type.isDecimalType() && fewest == 0) {
            throw new DeclinedException(
                    "cuDF cannot write an ORC row group in which a list of decimals is always empty",
                    null);
        }
        if (type.equals(DType.LIST) && column.getRowCount() == 0) {
            throw new DeclinedException(
                    "cuDF cannot write to ORC a list of lists that is always empty", null);
        }
        // It never joins the bits of booleans, and miscounts NULL flags that do not fill a byte.
        needOwnStripes |= type.equals(DType.BOOL8) && (inList || column.getNullCount() > 0);
        needOwnStripes |= inList && fewest < Byte.SIZE;
        boolean list = type.equals(DType.LIST);
        int[] inner = list ? offsetsAt(column, bounds) : bounds;
        NestedViews.children(column, work).forEach(child -> check(child, inner, inList || list));
    }

    private int[] offsetsAt(ColumnView list, int[] rows) {
        Table offsets = work.table(List.of(work.own(list.getListOffsetsView())));
        Table found = work.own(offsets.gather(work.own(ColumnVector.fromInts(rows))));
        HostColumnVector host = work.own(found.getColumn(0).copyToHost());
        return IntStream.range(0, rows.length).map(host::getInt).toArray();
    }
}
