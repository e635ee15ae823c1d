package io.flinkgpu.planner.plan.spec;

import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.planner.plan.property.Usage;
import java.util.List;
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
     * The source and the reader for one stage.
     *
     * @param filters conjuncts in Flink's order; rows that fail one may be left out
     */
    ScanPlan plan(int[] columns, List<Scalar> filters, Usage usage);
}
