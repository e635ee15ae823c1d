package io.flinkgpu.planner.plan.spec;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Keeps the rows that meet a condition, if there is one, and computes outputs from them. */
@Internal
public record Projection(List<Scalar> outputs, @Nullable Scalar condition) {
    /** Copies every column of every row. */
    public static Projection identity(List<LogicalType> types) {
        return new Projection(
                IntStream.range(0, types.size())
                        .<Scalar>mapToObj(column -> new Scalar.Column(column, types.get(column)))
                        .toList(),
                null);
    }

    /** The outputs, then the condition if there is one. */
    public List<Scalar> expressions() {
        return Stream.concat(outputs.stream(), Stream.ofNullable(condition)).toList();
    }

    /** For each output, the input column that it copies, or -1. */
    public int[] sources() {
        return outputs.stream().mapToInt(Scalar::copiedColumn).toArray();
    }

    public boolean canFail() {
        return expressions().stream().anyMatch(Scalar::canFail);
    }

    /** Whether it leaves rows of this many columns as they are. */
    public boolean isIdentity(int inputWidth) {
        return condition == null && Arrays.equals(sources(), ColumnNumbers.all(inputWidth));
    }

    /** The projection with only some of its outputs. */
    public Projection select(int[] kept) {
        return new Projection(ColumnNumbers.pick(outputs, kept), condition);
    }

    public Projection mapColumns(IntUnaryOperator newNumber) {
        return new Projection(
                outputs.stream().map(output -> output.mapColumns(newNumber)).toList(),
                condition == null ? null : condition.mapColumns(newNumber));
    }
}
