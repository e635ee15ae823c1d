package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.flink.table.runtime.types.PlannerTypeUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Predicates on row, array and map types, for the signatures that take them. */
final class NestedTypes {
    private NestedTypes() {}

    /** An array's element, or a map's key. */
    static LogicalType element(LogicalType collection) {
        return collection.getChildren().get(0);
    }

    /** Whether both are held alike, at every depth, and Flink's code takes one for the other. */
    static boolean areAlike(LogicalType left, LogicalType right) {
        return PhysicalType.isNested(left) || PhysicalType.isNested(right)
                ? partsMatch(left, right, NestedTypes::areAlike)
                : PlannerTypeUtils.isInteroperable(left, right);
    }

    /** Whether Flink's code puts a value in a place of some type without a cast. */
    static boolean fits(LogicalType value, LogicalType place) {
        if (Types.isInteger(value) && Types.isInteger(place)) {
            return PhysicalType.of(value).width() <= PhysicalType.of(place).width();
        }
        return value.is(LogicalTypeRoot.NULL) || areAlike(value, place);
    }

    /** Whether a Java hash table finds the keys of this type that {@code =} would. */
    static boolean hashesByValue(LogicalType key) {
        return PhysicalType.supports(key) && !Types.isFloat(key) && !Types.isBinary(key);
    }

    /**
     * Whether kernels can tell which elements of a type are equal. Flink compares a map within
     * another value in or out of order, according to how it holds that.
     */
    static boolean hasEquality(LogicalType type) {
        return PhysicalType.isNested(type)
                ? type.isAnyOf(LogicalTypeRoot.ARRAY, LogicalTypeRoot.ROW)
                        && type.getChildren().stream().allMatch(NestedTypes::hasEquality)
                : PhysicalType.supports(type);
    }

    /** Whether no row on one side is a structured value on the other, which is held serialized. */
    static boolean haveOneShape(LogicalType from, LogicalType to) {
        return PhysicalType.isNested(from) || PhysicalType.isNested(to)
                ? partsMatch(from, to, NestedTypes::haveOneShape)
                : PhysicalType.isOpaque(from) == PhysicalType.isOpaque(to);
    }

    /** Whether both have one shape, and each leaf has a cast that needs no test for NULL. */
    static boolean castsLeaves(LogicalType from, LogicalType to) {
        return partsMatch(
                from,
                to,
                (part, target) ->
                        (target.isNullable() || !part.isNullable())
                                && Signatures.find(cast(part, target)).isPresent());
    }

    /** Whether no leaf's cast can fail. */
    static boolean castsSafely(LogicalType from, LogicalType to) {
        return partsMatch(from, to, (part, target) -> !Signatures.canFail(cast(part, target)));
    }

    private static Expression.Call cast(LogicalType from, LogicalType to) {
        return new Expression.Call("CAST", List.of(new Expression.ColumnReference(0, from)), to);
    }

    private static boolean partsMatch(
            LogicalType left, LogicalType right, BiPredicate<LogicalType, LogicalType> test) {
        List<LogicalType> lefts = left.getChildren();
        List<LogicalType> rights = right.getChildren();
        return PhysicalType.isNested(left)
                && Types.sameRoot(left, right)
                && lefts.size() == rights.size()
                && IntStream.range(0, lefts.size())
                        .allMatch(i -> test.test(lefts.get(i), rights.get(i)));
    }
}
