package io.flinkgpu.planner.plan;

import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.ScanSource;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/**
 * The plan node that reads a table's files. It starts a stage.
 *
 * @param columns those of the source that the batches have
 * @param filters conjuncts over the source's columns, by which it may skip rows
 * @param usage how much of the source's columns the statement looks at; the rest may be NULL
 * @param inFileOrder whether one task reads each file from start to end, as in Flink
 * @param sharedColumns how many scans of the job read a column of the source, if several do
 */
@Internal
public record ScanNode(
        NodeHeader header,
        ScanSource source,
        int[] columns,
        List<Scalar> filters,
        Usage usage,
        boolean inFileOrder,
        Map<Integer, Integer> sharedColumns)
        implements PlanNode {
    /** A scan of every row and column. */
    public ScanNode(NodeHeader header, ScanSource source, boolean inFileOrder) {
        this(
                header,
                source,
                ColumnNumbers.all(header.rowType().getFieldCount()),
                List.of(),
                Usage.WHOLE,
                inFileOrder,
                Map.of());
    }

    @Override
    public List<PlanNode> inputs() {
        return List.of();
    }

    @Override
    public PlanNode withInputs(List<PlanNode> inputs) {
        return withUsage(usage);
    }

    public ScanNode withUsage(Usage newUsage) {
        return new ScanNode(header, source, columns, filters, newUsage, inFileOrder, sharedColumns);
    }

    public ScanNode withSharedColumns(Map<Integer, Integer> shared) {
        return new ScanNode(header, source, columns, filters, usage, inFileOrder, shared);
    }

    /** The source and the reader for the node's stage. */
    public ScanPlan plan() {
        ScanPlan plan =
                source.plan(
                        columns, filters, usage, column -> sharedColumns.getOrDefault(column, 1));
        return inFileOrder ? plan.inFileOrder() : plan;
    }

    @Override
    public Layout layout() {
        return Layout.unordered(Distribution.ANY);
    }

    @Override
    public boolean canFail() {
        return source.canFail();
    }
}
