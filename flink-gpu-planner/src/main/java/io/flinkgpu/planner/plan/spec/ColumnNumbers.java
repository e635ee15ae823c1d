package io.flinkgpu.planner.plan.spec;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/** Helps to select and renumber columns, which the plan refers to by their positions. */
@Internal
public final class ColumnNumbers {
    private ColumnNumbers() {}

    public static int[] all(int width) {
        return IntStream.range(0, width).toArray();
    }

    /** The input columns that some expressions read, in ascending order. */
    public static int[] readBy(List<Scalar> expressions) {
        return expressions.stream()
                .flatMapToInt(expression -> Arrays.stream(expression.readColumns()))
                .distinct()
                .sorted()
                .toArray();
    }

    /** Gives a column's new number when only some columns, in ascending order, are kept. */
    public static IntUnaryOperator positionAmong(int[] kept) {
        return column -> Arrays.binarySearch(kept, column);
    }

    /** Gives each column its new number. One that is missing, as -1, stays so. */
    public static int[] follow(int[] columns, IntUnaryOperator newNumber) {
        return Arrays.stream(columns)
                .map(column -> column < 0 ? -1 : newNumber.applyAsInt(column))
                .toArray();
    }

    /** The elements of a list of columns at the given positions. */
    public static int[] pick(int[] columns, int[] positions) {
        return Arrays.stream(positions).map(position -> columns[position]).toArray();
    }

    /** The elements, such as names or types, of the given columns. */
    public static <T> List<T> pick(List<T> elements, int[] columns) {
        return Arrays.stream(columns).mapToObj(elements::get).toList();
    }
}
