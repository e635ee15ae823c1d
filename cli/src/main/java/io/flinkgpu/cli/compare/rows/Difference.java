package io.flinkgpu.cli.compare.rows;

import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

/**
 * How the rows of two runs differ, if they do.
 *
 * @param onlyActual how many rows of the actual run have no partner in the expected one
 * @param inexact how many pairs agree, but not in every digit
 * @param firstMisplaced if both have the same rows in another order, the first place where that
 *     shows, from 0
 * @param examples some rows without a partner, or the two rows at that place
 */
@Internal
public record Difference(
        long onlyActual,
        long onlyExpected,
        long inexact,
        OptionalLong firstMisplaced,
        List<Example> examples) {
    /** A row of the actual or of the expected run. */
    public record Example(boolean actual, RowData row) {}

    public boolean isNone() {
        return onlyActual == 0 && onlyExpected == 0 && firstMisplaced.isEmpty();
    }
}
