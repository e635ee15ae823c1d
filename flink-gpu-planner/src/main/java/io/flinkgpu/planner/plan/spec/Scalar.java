package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.planner.plan.property.Usage;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * An expression over the columns of a row. Its calls stay opaque, since Flink's code generator
 * needs them in the form that Flink gave them. Passes go by what it declares here.
 */
@Internal
public interface Scalar {
    LogicalType type();

    /** The column that the expression merely copies, or -1. */
    int copiedColumn();

    /** The columns that it reads, in ascending order. */
    int[] readColumns();

    /** Whether it may raise an error for some row, or is not deterministic. */
    boolean canFail();

    /**
     * Whether a second evaluation gives the same values, and no function can tell that there was
     * one.
     */
    boolean canRepeat();

    /** The same expression over other column numbers. */
    Scalar mapColumns(IntUnaryOperator newNumber);

    /** The operands of an AND in Flink's order, or else the expression itself. */
    List<Scalar> conjuncts();

    /**
     * How much of the row's columns the expression looks at.
     *
     * @param result how much of the expression's value is looked at
     */
    Usage usage(Usage result);

    /** A reference to a column, which is the one expression that a pass can make by itself. */
    record Column(int copiedColumn, LogicalType type) implements Scalar {
        @Override
        public int[] readColumns() {
            return new int[] {copiedColumn};
        }

        @Override
        public boolean canFail() {
            return false;
        }

        @Override
        public boolean canRepeat() {
            return true;
        }

        @Override
        public Scalar mapColumns(IntUnaryOperator newNumber) {
            return new Column(newNumber.applyAsInt(copiedColumn), type);
        }

        @Override
        public List<Scalar> conjuncts() {
            return List.of(this);
        }

        @Override
        public Usage usage(Usage result) {
            return Usage.ofPart(copiedColumn, result);
        }
    }
}
