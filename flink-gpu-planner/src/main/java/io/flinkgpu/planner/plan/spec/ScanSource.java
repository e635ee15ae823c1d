package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.planner.plan.property.Usage;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.apache.flink.annotation.Internal;

/**
 * A table that a scan node reads. Column numbers, usages and filters refer to all the columns of
 * Flink's scan.
 */
@Internal
public interface ScanSource {
    /** Whether reading a row can raise an error, as parsing text can. */
    boolean canFail();

    /** Whether the scan skips most of the table once a join tells it of a few keys. */
    boolean skipsByKeys();

    /** What EXPLAIN says that the scan reads. */
    String describe(int[] columns, Usage usage);

    /**
     * A value that is equal for two scans if one can use what the other has decoded of a column.
     * Empty if the column is not decoded, or if its format is never cached.
     */
    Optional<Object> decodedAs(int column, Usage usage);

    /**
     * The source and the reader for one stage.
     *
     * @param filters conjuncts in Flink's order; rows that fail one may be left out
     * @param scans how many scans of the job read each column
     */
    ScanPlan plan(int[] columns, List<Scalar> filters, Usage usage, IntUnaryOperator scans);
}
