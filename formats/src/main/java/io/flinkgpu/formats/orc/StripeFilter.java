package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.orc.metadata.OrcFile;
import io.flinkgpu.formats.pruning.ValueBounds;
import io.flinkgpu.formats.pruning.ValueSummary;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.time.ZonedBounds;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.orc.OrcProto;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stripes whose statistics prove that no row passes a filter.
 *
 * @param columns what the column references of the conjuncts mean
 */
@Internal
public record StripeFilter(List<ScanColumn> columns, List<Expression> conjuncts)
        implements Serializable {
    public static final StripeFilter NONE = new StripeFilter(List.of(), List.of());

    /** The first versions of the writer whose bounds of strings, and of decimals, are right. */
    private static final int ORDERS_STRINGS = 1;

    private static final int ORDERS_DECIMALS = 7;

    /** The first version whose bounds of timestamps are times on the writer's clocks. */
    private static final int BOUNDS_LOCAL_TIMES = 6;

    /**
     * Tests, by its index, whether a stripe may hold a row that passes. The file's values must need
     * no conversion.
     */
    IntPredicate bind(OrcFile file) {
        if (conjuncts.isEmpty()) {
            return index -> true;
        }
        List<OrcProto.StripeStatistics> stripes = file.readStripeStatistics();
        return index ->
                stripes.size() != file.footer().getStripesCount()
                        || ValueSummary.mayPass(
                                conjuncts,
                                position ->
                                        summarize(columns.get(position), file, stripes.get(index)));
    }

    private static ValueSummary summarize(
            ScanColumn column, OrcFile file, OrcProto.StripeStatistics stripe) {
        int number = file.columnNumber(column.name());
        if (column.origin() != ScanColumn.Origin.FILE
                || PhysicalType.isNested(column.type())
                || number < 0
                || number >= stripe.getColStatsCount()) {
            return ValueSummary.UNKNOWN;
        }
        OrcProto.ColumnStatistics statistics = stripe.getColStats(number);
        return new ValueSummary(
                !statistics.hasHasNull() || statistics.getHasNull(),
                !statistics.hasNumberOfValues() || statistics.getNumberOfValues() != 0,
                bounds(column.type(), statistics, file.postScript().getWriterVersion()));
    }

    /** A NaN spoils the bounds of floats. */
    private static @Nullable ValueBounds bounds(
            LogicalType type, OrcProto.ColumnStatistics statistics, int writerVersion) {
        OrcProto.IntegerStatistics integers = statistics.getIntStatistics();
        if (type.is(LogicalTypeFamily.INTEGER_NUMERIC)
                && integers.hasMinimum()
                && integers.hasMaximum()) {
            return numbers(
                    type,
                    BigDecimal.valueOf(integers.getMinimum()),
                    BigDecimal.valueOf(integers.getMaximum()));
        }
        OrcProto.DateStatistics dates = statistics.getDateStatistics();
        if (type.is(LogicalTypeRoot.DATE) && dates.hasMinimum() && dates.hasMaximum()) {
            return numbers(
                    type,
                    BigDecimal.valueOf(dates.getMinimum()),
                    BigDecimal.valueOf(dates.getMaximum()));
        }
        OrcProto.TimestampStatistics times = statistics.getTimestampStatistics();
        if (type.is(LogicalTypeFamily.TIMESTAMP)
                && writerVersion >= BOUNDS_LOCAL_TIMES
                && times.hasMinimumUtc()
                && times.hasMaximumUtc()
                && times.getMinimumUtc() <= times.getMaximumUtc()) {
            return ZonedBounds.of(
                    new ValueBounds.Numbers(
                                    type,
                                    BigDecimal.valueOf(times.getMinimumUtc()),
                                    BigDecimal.valueOf(times.getMaximumUtc()))
                            .scaledByPowerOfTen(6));
        }
        OrcProto.StringStatistics strings = statistics.getStringStatistics();
        if (type.is(LogicalTypeRoot.VARCHAR)
                && writerVersion >= ORDERS_STRINGS
                && strings.hasMinimum()
                && strings.hasMaximum()
                && StandardCharsets.US_ASCII
                        .newEncoder()
                        .canEncode(strings.getMinimum() + strings.getMaximum())) {
            return new ValueBounds.Text(
                    strings.getMinimum().getBytes(StandardCharsets.US_ASCII),
                    strings.getMaximum().getBytes(StandardCharsets.US_ASCII));
        }
        OrcProto.DecimalStatistics decimals = statistics.getDecimalStatistics();
        boolean plain =
                Stream.of(decimals.getMinimum(), decimals.getMaximum())
                        .allMatch(bound -> bound.matches("-?\\d+(\\.\\d+)?"));
        return type.is(LogicalTypeRoot.DECIMAL) && plain && writerVersion >= ORDERS_DECIMALS
                ? numbers(
                        type,
                        new BigDecimal(decimals.getMinimum()),
                        new BigDecimal(decimals.getMaximum()))
                : null;
    }

    private static @Nullable ValueBounds numbers(
            LogicalType type, BigDecimal least, BigDecimal greatest) {
        return least.compareTo(greatest) <= 0
                ? new ValueBounds.Numbers(type, least, greatest)
                : null;
    }
}
