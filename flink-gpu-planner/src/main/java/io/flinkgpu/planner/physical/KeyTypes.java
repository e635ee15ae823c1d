package io.flinkgpu.planner.physical;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Arrays;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Says which nested and opaque keys the engines do not compare as Flink does. */
@Internal
public final class KeyTypes {
    private KeyTypes() {}

    public static Optional<Reason> fallbackReason(RelNode node, int[] keys) {
        return Arrays.stream(keys)
                .mapToObj(ColumnTypes.rowType(node).getFields()::get)
                .filter(field -> !PhysicalType.supports(field.getType()))
                .filter(
                        field ->
                                LogicalTypeChecks.hasNested(
                                        field.getType(), KeyTypes::differsFromFlink))
                .findFirst()
                .map(
                        field ->
                                Reason.of(
                                        "the GPU cannot compare "
                                                + ColumnTypes.describe(field)
                                                + " as Flink does",
                                        "use its parts as keys instead"));
    }

    /**
     * Flink refuses a map as a key, and has to raise that error. Inside a key, it treats NaN and
     * -0.0 in one way in arrays, in another in rows and in a third in sorts. And a row's bytes for
     * a NULL wide decimal or fine timestamp depend on which operator wrote the row, so equal rows
     * may not match.
     */
    private static boolean differsFromFlink(LogicalType type) {
        return PhysicalType.isOpaque(type)
                || PhysicalType.isMap(type)
                || type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
                || (type.is(LogicalTypeRoot.ROW)
                        && type.getChildren().stream().anyMatch(KeyTypes::hasTwoNullForms));
    }

    private static boolean hasTwoNullForms(LogicalType field) {
        return field.isNullable()
                && field.isAnyOf(
                        LogicalTypeRoot.DECIMAL,
                        LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE,
                        LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                && !BinaryRowData.isInFixedLengthPart(field);
    }
}
