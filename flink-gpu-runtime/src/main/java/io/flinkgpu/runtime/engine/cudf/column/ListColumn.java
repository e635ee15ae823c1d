package io.flinkgpu.runtime.engine.cudf.column;

import ai.rapids.cudf.BaseDeviceMemoryBuffer;
import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DuplicateKeepOption;
import ai.rapids.cudf.OutOfBoundsPolicy;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.ColumnTooLongException;
import java.util.List;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Operations on a cuDF column of lists, on which the kernels for arrays and maps are built. The
 * column has at least one row. The elements of all its lists lie end to end in one column, so that
 * work on them is work on a flat column. Results belong to the workspace. Sizes, positions and
 * indexes are INT32 and count from 0.
 */
@Internal
public final class ListColumn {
    private final Workspace work;
    private final ColumnView lists;
    private final ColumnView elements;

    public ListColumn(Workspace work, ColumnView lists) {
        this.work = work;
        this.lists = lists;
        this.elements = work.child(lists, 0);
    }

    /**
     * Deals the elements out in their order.
     *
     * @param sizes NULL for a NULL list. They add up to the number of elements
     */
    public static ListColumn ofSizes(Workspace work, ColumnView sizes, ColumnView elements) {
        ColumnVector offsets = work.own(work.replaceNulls(sizes, 0).generateListOffsets());
        return view(work, sizes, offsets.getData(), elements);
    }

    /** A list for each row, of that row's values in one or more columns of one type. */
    public static ListColumn ofColumns(Workspace work, List<ColumnView> columns) {
        ColumnTooLongException.checkRows(columns.get(0).getRowCount() * columns.size());
        return new ListColumn(
                work, work.own(ColumnVector.makeList(columns.toArray(ColumnView[]::new))));
    }

    /** For each row, a list of so many consecutive numbers. Neither column has NULLs. */
    public static ListColumn ranges(Workspace work, ColumnView firsts, ColumnView sizes) {
        return new ListColumn(work, work.own(ColumnVector.sequence(firsts, sizes)));
    }

    /** Joins each row's lists end to end. The result is NULL where one of them is. */
    public static ListColumn concatenate(Workspace work, List<ListColumn> parts) {
        ColumnView[] columns = parts.stream().map(ListColumn::column).toArray(ColumnView[]::new);
        return new ListColumn(work, work.own(ColumnVector.listConcatenateByRow(columns)));
    }

    private static ListColumn view(
            Workspace work, ColumnView validity, BaseDeviceMemoryBuffer offsets, ColumnView all) {
        return new ListColumn(
                work,
                work.own(
                        new ColumnView(
                                DType.LIST,
                                validity.getRowCount(),
                                Optional.of(validity.getNullCount()),
                                validity.getValid(),
                                offsets,
                                new ColumnView[] {all})));
    }

    public ColumnView column() {
        return lists;
    }

    public int rowCount() {
        return (int) lists.getRowCount();
    }

    public ColumnView elements() {
        return elements;
    }

    public int elementCount() {
        return (int) elements.getRowCount();
    }

    /** NULL for a NULL list. */
    public ColumnView sizes() {
        return work.own(lists.countElements());
    }

    /** The index of each list's first element, and then the number of all elements. */
    public ColumnView offsets() {
        return work.own(lists.getListOffsetsView());
    }

    /** The index of each list's first element. */
    public ColumnView starts() {
        return work.own(
                ColumnView.fromDeviceBuffer(lists.getOffsets(), 0, DType.INT32, rowCount()));
    }

    /** For each element, the row of its list. */
    public ColumnView parentRows() {
        return spread(work.rowNumbers(rowCount()));
    }

    /** For each element, its place in its list. */
    public ColumnView positions() {
        return ranges(work, work.repeat(DType.INT32, 0, rowCount()), work.replaceNulls(sizes(), 0))
                .elements();
    }

    /** For each element, the value that a column has in the row of its list. */
    public ColumnView spread(ColumnView ofRows) {
        return repeated(ofRows, work.replaceNulls(sizes(), 0));
    }

    private ColumnView repeated(ColumnView values, ColumnView counts) {
        return work.own(work.table(List.of(values)).repeat(counts)).getColumn(0);
    }

    /** The same lists, with a value of another column in the place of each element. */
    public ListColumn withElements(ColumnView others) {
        return new ListColumn(work, NestedViews.withChildren(lists, List.of(others), work));
    }

    /** The same lists of structs, with only one field of each. */
    public ListColumn field(int index) {
        return withElements(work.child(elements, index));
    }

    /** Keeps the elements for which a mask is TRUE. */
    public ListColumn filter(ColumnView mask) {
        if (elementCount() == 0) {
            return this;
        }
        return resized(
                work.cast(work.replaceNulls(mask, false), DType.INT32),
                work.own(work.table(List.of(elements)).filter(mask)).getColumn(0));
    }

    /** Has each element so many times. No count is NULL or negative, and their sum fits an int. */
    public ListColumn repeat(ColumnView counts) {
        return elementCount() == 0 ? this : resized(counts, repeated(elements, counts));
    }

    private ListColumn resized(ColumnView counts, ColumnView others) {
        Table before = work.own(new Table(work.own(counts.generateListOffsets())));
        Table offsets = work.own(before.gather(offsets(), OutOfBoundsPolicy.DONT_CHECK));
        return view(work, lists, offsets.getColumn(0).getData(), others);
    }

    /**
     * A part of each list, which lies within it.
     *
     * @param sizes NULL to make the list NULL
     */
    public ListColumn slice(ColumnView positions, ColumnView sizes) {
        if (elementCount() == 0) {
            return ofSizes(work, sizes, elements);
        }
        ColumnView firsts =
                work.binary(BinaryOp.ADD, starts(), work.replaceNulls(positions, 0), DType.INT32);
        ColumnView chosen = ranges(work, firsts, work.replaceNulls(sizes, 0)).elements();
        return ofSizes(work, sizes, work.gather(elements, chosen));
    }

    /** Whether a mask is TRUE for some element of each list; NULL for a NULL list. */
    public ColumnView any(ColumnView mask) {
        return work.own(withElements(mask).lists.listContains(work.scalar(DType.BOOL8, true)));
    }

    /**
     * The place of the first element that equals its row's value, or -1. It is NULL where the list
     * or the value is. NULLs within nested values equal each other, and floats compare as numbers,
     * with NaN equal to NaN.
     */
    public ColumnView indexOf(ColumnView values) {
        return work.own(lists.listIndexOf(values, ColumnView.FindOptions.FIND_FIRST));
    }

    public ColumnView indexOf(Scalar value) {
        return work.own(lists.listIndexOf(value, ColumnView.FindOptions.FIND_FIRST));
    }

    /** For each element, whether no equal one comes before it in its list. There is an element. */
    public ColumnView isFirst() {
        return isKept(Table.DuplicateKeepOption.KEEP_FIRST);
    }

    /** For each element, whether no equal one comes after it in its list. There is an element. */
    public ColumnView isLast() {
        return isKept(Table.DuplicateKeepOption.KEEP_LAST);
    }

    private ColumnView isKept(Table.DuplicateKeepOption keep) {
        Table all = work.table(List.of(parentRows(), elements, work.rowNumbers(elementCount())));
        ColumnView kept = work.own(all.dropDuplicates(new int[] {0, 1}, keep, true)).getColumn(2);
        Table none = work.table(List.of(work.repeat(DType.BOOL8, false, elementCount())));
        Scalar[] yes = {work.scalar(DType.BOOL8, true)};
        return work.own(Table.scatter(yes, kept, none)).getColumn(0);
    }

    /** Keeps the first of each list's equal elements. */
    public ListColumn distinct() {
        return elementCount() == 0
                ? this
                : new ListColumn(
                        work, work.own(lists.dropListDuplicates(DuplicateKeepOption.KEEP_FIRST)));
    }
}
