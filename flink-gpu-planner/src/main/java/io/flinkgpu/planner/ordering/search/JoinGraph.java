package io.flinkgpu.planner.ordering.search;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of some joins and the conditions between them, with the estimates that are needed to
 * choose their order. A set of inputs is a bit mask of their positions.
 */
@Internal
public record JoinGraph(
        List<Input> inputs,
        List<KeyClass> keyClasses,
        List<Residual> residuals,
        List<PartitionPruning> prunings,
        KeySelectivity keySelectivity) {
    /**
     * A table or subquery, after the filters that concern it alone.
     *
     * @param outputBytes the bytes of a row that are still used after the joins
     * @param singleRow whether it is certain to have one row at most
     * @param semiJoin null unless it is the right side of a semi or anti join
     */
    public record Input(
            double rows, double outputBytes, boolean singleRow, @Nullable SemiJoin semiJoin) {}

    /**
     * How an input filters other inputs in a semi or anti join.
     *
     * @param filtered the other inputs that its condition reads
     * @param hasKey whether the condition has an equality to hash on
     * @param keptShare the share of their rows that pass
     */
    public record SemiJoin(long filtered, boolean hasKey, double keptShare) {}

    /**
     * Fields that are all equal to each other.
     *
     * @param fields one for each of the inputs in the set, by the position of the input
     */
    public record KeyClass(long inputs, Map<Integer, Integer> fields) {
        public int field(int input) {
            return requireNonNull(fields.get(input));
        }
    }

    /**
     * A condition on several inputs that is no equality of two fields.
     *
     * @param inputs the inputs that it reads
     * @param scope the inputs that have been joined at the place where the query has it
     * @param canFail whether it can raise an error, and so must see no rows but those that it sees
     *     there
     * @param leftOperand for an equality, the inputs that its first operand reads, otherwise none
     * @param rightOperand the same for its second operand
     * @param selectivity the share of rows that pass
     */
    public record Residual(
            long inputs,
            long scope,
            boolean canFail,
            long leftOperand,
            long rightOperand,
            double selectivity) {
        boolean isKeyBetween(long left, long right) {
            return leftOperand != 0
                    && rightOperand != 0
                    && ((covers(left, leftOperand) && covers(right, rightOperand))
                            || (covers(right, leftOperand) && covers(left, rightOperand)));
        }

        /** Whether a join of these two sets is the first to have all that the condition reads. */
        public boolean isAppliedBetween(long left, long right) {
            return covers(left | right, inputs) && !covers(left, inputs) && !covers(right, inputs);
        }
    }

    /**
     * A chance for Flink's dynamic partition pruning. Flink takes it only at a join that has the
     * filtered dimension alone on one side.
     *
     * @param fact the partitioned input, as a set of one
     * @param dimension the input whose rows choose the partitions, as a set of one
     */
    public record PartitionPruning(long fact, long dimension) {
        /** Whether a join of the two sets would spoil the chance. */
        boolean isLostBetween(long left, long right) {
            return ((left & fact) != 0 && (right & dimension) != 0 && right != dimension)
                    || ((right & fact) != 0 && (left & dimension) != 0 && left != dimension);
        }
    }

    /** Estimates equalities between two inputs. */
    public interface KeySelectivity {
        /** The share of all pairs of rows of two inputs that agree in all these classes. */
        double between(int first, int second, List<KeyClass> classes);
    }

    static boolean covers(long set, long subset) {
        return (subset & ~set) == 0;
    }

    int size() {
        return inputs.size();
    }

    /** Whether a join of the two sets has an equality to hash on. */
    boolean hasKey(long left, long right) {
        for (KeyClass keyClass : keyClasses) {
            if ((keyClass.inputs() & left) != 0 && (keyClass.inputs() & right) != 0) {
                return true;
            }
        }
        for (Residual residual : residuals) {
            if (residual.isKeyBetween(left, right)) {
                return true;
            }
        }
        return false;
    }
}
