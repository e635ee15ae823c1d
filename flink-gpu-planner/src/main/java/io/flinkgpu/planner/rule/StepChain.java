package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** The steps of one node as they are put together, and the columns that they give so far. */
final class StepChain {
    private final ExpressionCompiler compiler;
    private final RexBuilder rex;
    private final Terms terms;
    private final GpuNode input;
    private final Conversion conversion;
    private final List<StepFactory<Batch>> steps = new ArrayList<>();
    private final List<RexNode> columns;

    StepChain(GpuNode input, Conversion conversion) {
        this.compiler = conversion.compiler();
        this.rex = input.getCluster().getRexBuilder();
        this.terms = new Terms(input);
        this.input = input;
        this.conversion = conversion;
        this.columns = Columns.references(input);
    }

    /** References to the columns, in a list that the caller may change. */
    List<RexNode> columns() {
        return new ArrayList<>(columns);
    }

    RexNode column(int index) {
        return columns.get(index);
    }

    /** Adds a step that keeps the first columns and appends others. */
    void add(StepFactory<Batch> step, int keptColumns, List<LogicalType> appended) {
        steps.add(step);
        columns.subList(keptColumns, columns.size()).clear();
        appended.forEach(type -> columns.add(terms.column(columns.size(), type)));
    }

    /** Filters and projects, unless that changes nothing. */
    void calc(@Nullable RexNode condition, List<RexNode> outputs, List<String> names) {
        if (condition != null || !outputs.equals(columns)) {
            steps.add(
                    compiler.calc(
                            condition,
                            outputs,
                            names,
                            columns.stream().map(Terms::typeOf).toList()));
            List<RelDataType> types = outputs.stream().map(RexNode::getType).toList();
            columns.clear();
            types.forEach(type -> columns.add(rex.makeInputRef(type, columns.size())));
        }
    }

    /**
     * @param role what EXPLAIN calls each of the outputs
     */
    void calc(@Nullable RexNode condition, List<RexNode> outputs, String role) {
        calc(condition, outputs, Collections.nCopies(outputs.size(), role));
    }

    ExpressionCompiler compiler() {
        return compiler;
    }

    /** The node, which has the columns of the one it replaces and keeps its input's layout. */
    GpuNode replace(RelNode node, GpuNode.Label label) {
        return toNode(label, node.getRowType(), input.layout(), conversion.rows(node));
    }

    GpuNode toNode(GpuNode.Label label, RelDataType rowType, Layout layout, double rows) {
        return new GpuNode(
                input.getCluster(),
                label.onHost(compiler.hostExpressions()),
                new StagePart.Steps(List.copyOf(steps)),
                List.of(input),
                rowType,
                layout,
                rows);
    }
}
