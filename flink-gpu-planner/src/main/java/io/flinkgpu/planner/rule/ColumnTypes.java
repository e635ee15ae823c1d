package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.FlinkTraits;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;

/** Questions about the types of a node's columns. */
@Internal
public final class ColumnTypes {
    private ColumnTypes() {}

    public static List<LogicalType> of(RelNode node) {
        return FlinkTypeFactory.toLogicalRowType(node.getRowType()).getChildren();
    }

    /**
     * Names the first column, of the node or of its inputs, that a batch cannot hold, or that the
     * node promises to be ordered by although an engine cannot compare it.
     */
    public static Optional<String> fallbackReason(RelNode node) {
        return Stream.concat(Stream.of(node), node.getInputs().stream())
                .flatMap(side -> fields(side).stream())
                .filter(field -> !PhysicalType.canHold(field.getType()))
                .findFirst()
                .map(field -> "a batch cannot hold " + describe(field))
                .or(
                        () ->
                                KeyTypes.fallbackReason(
                                        node, FlinkTraits.collation(node).getKeys().toIntArray()));
    }

    static List<RowType.RowField> fields(RelNode node) {
        return FlinkTypeFactory.toLogicalRowType(node.getRowType()).getFields();
    }

    static String describe(RowType.RowField field) {
        return "column " + field.getName() + " of type " + field.getType().asSummaryString();
    }

    /** Whether a column of one type can stand for one of the other. */
    static boolean passesFor(LogicalType given, LogicalType wanted) {
        return !PhysicalType.supports(wanted)
                ? LogicalTypeCasts.supportsAvoidingCast(given.copy(true), wanted.copy(true))
                : storedAlike(given, wanted);
    }

    static boolean storedAlike(List<LogicalType> some, List<LogicalType> others) {
        return some.size() == others.size()
                && IntStream.range(0, some.size())
                        .allMatch(i -> storedAlike(some.get(i), others.get(i)));
    }

    /** Whether equal values of the two types have equal bits. */
    static boolean storedAlike(LogicalType one, LogicalType other) {
        if (PhysicalType.isOpaque(one)) {
            return false;
        }
        if (PhysicalType.isNested(one)) {
            return one.is(other.getTypeRoot())
                    && storedAlike(one.getChildren(), other.getChildren());
        }
        if (one instanceof DecimalType a && other instanceof DecimalType b) {
            return a.getScale() == b.getScale() && PhysicalType.of(a) == PhysicalType.of(b);
        }
        return one.getTypeRoot() == other.getTypeRoot()
                || Stream.of(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING)
                        .anyMatch(family -> one.is(family) && other.is(family));
    }

    /**
     * Flink's hash operators compare floats by their bits, as the engines do; its others do not.
     */
    static boolean anyFloat(List<LogicalType> types, int[] columns) {
        return Arrays.stream(columns)
                .anyMatch(column -> types.get(column).is(LogicalTypeFamily.APPROXIMATE_NUMERIC));
    }

    /**
     * Whether Flink's {@code =} and its hash join can disagree on one of these columns, as for NaN
     * or for nested values.
     */
    public static boolean equalsDiffersFromHash(List<LogicalType> types, int[] columns) {
        return anyFloat(types, columns)
                || Arrays.stream(columns).mapToObj(types::get).anyMatch(PhysicalType::isNested);
    }
}
