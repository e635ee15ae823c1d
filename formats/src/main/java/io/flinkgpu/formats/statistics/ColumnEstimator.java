package io.flinkgpu.formats.statistics;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the statistics of one column from its chunks in a sample of a table's row groups. The
 * chunks all have one type.
 */
final class ColumnEstimator {
    private final List<ColumnChunkMetaData> chunks;
    private final ColumnChunkMetaData probed;
    private final @Nullable DictionaryHeader dictionary;
    private final PrimitiveType type;
    private final double scale;
    private final double values;

    /**
     * Creates the summary.
     *
     * @param probed the one among the chunks whose dictionary was looked for
     * @param scale how many times larger the table is than the sample
     */
    ColumnEstimator(
            List<ColumnChunkMetaData> chunks,
            ColumnChunkMetaData probed,
            @Nullable DictionaryHeader dictionary,
            double scale) {
        this.chunks = chunks;
        this.probed = probed;
        this.dictionary = dictionary;
        this.type = probed.getPrimitiveType();
        this.scale = scale;
        this.values = chunks.stream().mapToDouble(ColumnEstimator::values).sum();
    }

    ColumnStatistics summarize() {
        Statistics<?> merged = Statistics.createStats(type);
        boolean bounded = true;
        boolean nullsCounted = true;
        for (ColumnChunkMetaData chunk : chunks) {
            nullsCounted &= chunk.getStatistics().isNumNullsSet();
            if (chunk.getStatistics().hasNonNullValue()) {
                merged.mergeStatistics(chunk.getStatistics());
            } else {
                bounded &= values(chunk) == 0;
            }
        }
        bounded &= merged.hasNonNullValue();
        double nulls =
                chunks.stream().mapToDouble(ColumnChunkMetaData::getValueCount).sum() - values;
        double distinct = distinct(bounded, bounded ? width(merged) : Double.POSITIVE_INFINITY);
        return new ColumnStatistics(
                Double.isNaN(distinct) ? null : Math.max(1, Math.round(distinct)),
                nullsCounted ? Math.round(nulls * scale) : null,
                bounded ? number(merged.genericGetMin()) : null,
                bounded ? number(merged.genericGetMax()) : null,
                type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? averageLength() : null);
    }

    /** NaN if there is no more evidence than the number of values and the width of their range. */
    private double distinct(boolean bounded, double width) {
        double bound = Math.min(values * scale, width);
        double byRanges =
                chunks.stream()
                                .mapToDouble(
                                        chunk ->
                                                Math.min(
                                                        values(chunk),
                                                        width(chunk.getStatistics())))
                                .sum()
                        * scale;
        if (dictionary == null || dictionary.coverage() == 0 || values(probed) == 0) {
            return byRanges * 2 <= bound ? byRanges : Double.NaN;
        }
        double draws = values(probed) * dictionary.coverage();
        double atSameRate =
                Math.min(Math.min(bound, byRanges), dictionary.entries() / draws * values * scale);
        if (dictionary.coverage() < 1) {
            // Values that repeat in a dictionary that overflowed come in runs, as a sorted foreign
            // key does.
            return Double.isFinite(width) && dictionary.entries() * 2 <= draws
                    ? atSameRate
                    : Double.NaN;
        }
        double inProbedRange =
                Math.min(dictionary.population(draws), width(probed.getStatistics()));
        double share = bounded ? shareInProbedRange() : 1;
        // Files outside the sample bring new values only if those inside differ among themselves.
        return Math.min(atSameRate, inProbedRange / share * (share <= 0.5 ? scale : 1));
    }

    /**
     * Near 1 if all row groups hold the same values, and small if the column is sorted or
     * clustered.
     */
    private double shareInProbedRange() {
        return chunks.stream()
                        .filter(this::overlapsProbed)
                        .mapToDouble(ColumnEstimator::values)
                        .sum()
                / values;
    }

    private boolean overlapsProbed(ColumnChunkMetaData chunk) {
        Statistics<?> first = probed.getStatistics();
        Statistics<?> second = chunk.getStatistics();
        Comparator<Object> order = type.comparator();
        return second.hasNonNullValue()
                && (order.compare(first.genericGetMin(), second.genericGetMin()) == 0
                        || (order.compare(first.genericGetMin(), second.genericGetMax()) < 0
                                && order.compare(second.genericGetMin(), first.genericGetMax())
                                        < 0));
    }

    private double averageLength() {
        double prefixed =
                dictionary != null && dictionary.coverage() > 0
                        ? (double) dictionary.bytes() / dictionary.entries()
                        : chunks.stream()
                                        .mapToDouble(ColumnChunkMetaData::getTotalUncompressedSize)
                                        .sum()
                                / Math.max(1, values);
        return Math.max(1, prefixed - Integer.BYTES);
    }

    private static double values(ColumnChunkMetaData chunk) {
        return chunk.getValueCount() - Math.max(0, chunk.getStatistics().getNumNulls());
    }

    /** How many values fit between the bounds. */
    private static double width(Statistics<?> statistics) {
        if (!statistics.hasNonNullValue()) {
            return Double.POSITIVE_INFINITY;
        }
        Object min = statistics.genericGetMin();
        Object max = statistics.genericGetMax();
        if (min instanceof Integer || min instanceof Long) {
            double width = ((Number) max).doubleValue() - ((Number) min).doubleValue() + 1;
            // The bounds of an unsigned column can be out of order as signed numbers.
            return width >= 1 ? width : Double.POSITIVE_INFINITY;
        }
        return min.equals(max) ? 1 : Double.POSITIVE_INFINITY;
    }

    private @Nullable BigDecimal number(Object value) {
        if (type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal) {
            BigInteger unscaled =
                    value instanceof Binary binary
                            ? new BigInteger(binary.getBytes())
                            : BigInteger.valueOf(((Number) value).longValue());
            return new BigDecimal(unscaled, decimal.getScale());
        }
        if (type.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp) {
            int digitsBelowMilliseconds =
                    switch (timestamp.getUnit()) {
                        case MILLIS -> 0;
                        case MICROS -> 3;
                        case NANOS -> 6;
                    };
            return BigDecimal.valueOf((Long) value, digitsBelowMilliseconds);
        }
        return value instanceof Number number && Double.isFinite(number.doubleValue())
                ? new BigDecimal(number.toString())
                : null;
    }
}
