package io.flinkgpu.planner.rule.base;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.RexFactory;
import io.flinkgpu.planner.expression.RexScalar;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Collects the steps of one node, and keeps track of the columns that they give so far. */
@Internal
public final class StepChain {
    private final RexFactory rex;
    private final List<StepSpec> steps = new ArrayList<>();
    private final List<RexNode> columns;

    public StepChain(RelNode input) {
        this.rex = new RexFactory(input);
        this.columns = Columns.references(input);
    }

    /** References to the columns, in a list that the caller may change. */
    public List<RexNode> columns() {
        return new ArrayList<>(columns);
    }

    public RexNode column(int index) {
        return columns.get(index);
    }

    /** Adds a step that keeps the first columns and appends others. */
    public void add(StepFactory<Batch> step, int keptColumns, List<LogicalType> appended) {
        steps.add(new StepSpec.Run(step));
        columns.subList(keptColumns, columns.size()).clear();
        appended.forEach(type -> columns.add(rex.column(columns.size(), type)));
    }

    /** Adds a step that filters and projects. */
    public void calc(@Nullable RexNode condition, List<RexNode> outputs, List<String> names) {
        steps.add(
                new StepSpec.Project(
                        RexScalar.projection(outputs, condition),
                        names,
                        columns.stream().map(RexFactory::typeOf).toList()));
        columns.clear();
        outputs.forEach(output -> columns.add(new RexInputRef(columns.size(), output.getType())));
    }

    /**
     * @param role what EXPLAIN calls each of the outputs
     */
    public void calc(@Nullable RexNode condition, List<RexNode> outputs, String role) {
        calc(condition, outputs, Collections.nCopies(outputs.size(), role));
    }

    public List<StepSpec> steps() {
        return List.copyOf(steps);
    }
}
