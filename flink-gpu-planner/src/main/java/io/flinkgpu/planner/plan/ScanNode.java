package io.flinkgpu.planner.plan;

import io.flinkgpu.planner.plan.property.Distribution;
import io.flinkgpu.planner.plan.property.Layout;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.ScanSource;
import java.util.List;
import org.apache.flink.annotation.Internal;

/**
 * The plan node that reads a table's files. It starts a stage.
 *
 * @param columns those of the source that the batches have
 * @param filters conjuncts over the source's columns, by which it may skip rows
 * @param usage how much of the source's columns the statement looks at; the rest may be NULL
 * @param inFileOrder whether one task reads each file from start to end, as in Flink
 */
@Internal
public record ScanNode(
        NodeHeader header,
        ScanSource source,
        int[] columns,
        List<Scalar> filters,
        Usage usage,
        boolean inFileOrder)
        implements PlanNode {
    /** A scan of every row and column. */
    public ScanNode(NodeHeader header, ScanSource source, boolean inFileOrder) {
        this(
                header,
                source,
                ColumnNumbers.all(header.rowType().getFieldCount()),
                List.of(),
                Usage.WHOLE,
                inFileOrder);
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
        return new ScanNode(header, source, columns, filters, newUsage, inFileOrder);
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
