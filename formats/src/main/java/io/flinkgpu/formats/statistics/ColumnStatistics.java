package io.flinkgpu.formats.statistics;

import java.math.BigDecimal;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Statistics of a column, each null if the files do not tell.
 *
 * @param distinctCount the number of different values, if the files show more about it than the row
 *     count and the bounds do
 * @param nullCount the number of nulls
 * @param min the lowest number; a date counts in days and a timestamp in milliseconds since 1970
 * @param max the highest number, in the same unit
 * @param averageLength the average bytes of a string, binary or nested value
 */
@Internal
public record ColumnStatistics(
        @Nullable Long distinctCount,
        @Nullable Long nullCount,
        @Nullable BigDecimal min,
        @Nullable BigDecimal max,
        @Nullable Double averageLength) {}
