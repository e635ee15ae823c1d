package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Questions about how values of a type are stored and compared. */
@Internal
public final class TypeChecks {
    private TypeChecks() {}

    /** Whether a column of one type can stand for one of the other without a cast. */
    public static boolean passesFor(LogicalType given, LogicalType wanted) {
        return !PhysicalType.supports(wanted)
                ? LogicalTypeCasts.supportsAvoidingCast(given.copy(true), wanted.copy(true))
                : storedAlike(given, wanted);
    }

    public static boolean storedAlike(List<LogicalType> some, List<LogicalType> others) {
        return some.size() == others.size()
                && IntStream.range(0, some.size())
                        .allMatch(i -> storedAlike(some.get(i), others.get(i)));
    }

    /** Whether equal values of the two types have equal bits. */
    public static boolean storedAlike(LogicalType one, LogicalType other) {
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
     * Whether one of the columns holds floats. Only Flink's hash operators compare those by their
     * bits, as the engines do.
     */
    public static boolean anyFloat(List<LogicalType> types, int[] columns) {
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

    /** Whether Flink's binary rows keep only the milliseconds of this type. */
    public static boolean isStoredAsMilliseconds(LogicalType type) {
        return type.is(LogicalTypeFamily.TIMESTAMP)
                && TimestampData.isCompact(LogicalTypeChecks.getPrecision(type));
    }
}
