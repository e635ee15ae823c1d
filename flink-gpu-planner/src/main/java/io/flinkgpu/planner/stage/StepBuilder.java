package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.plan.AggregateNode;
import io.flinkgpu.planner.plan.BranchesNode;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.CorrelateNode;
import io.flinkgpu.planner.plan.ExpandNode;
import io.flinkgpu.planner.plan.JoinNode;
import io.flinkgpu.planner.plan.LimitNode;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ProbingNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.Stage;
import io.flinkgpu.planner.plan.TopNNode;
import io.flinkgpu.planner.plan.TruncateTimestampsNode;
import io.flinkgpu.planner.plan.UnaryNode;
import io.flinkgpu.planner.plan.WindowNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.planner.plan.spec.TypeChecks;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expand.ExpandStep;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.sort.LimitStep;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;

/** Builds the runtime's steps for a node of a finished plan, and has its expressions compiled. */
@Internal
public final class StepBuilder {
    private final ScalarCompiler compiler;

    private StepBuilder(ScalarCompiler compiler) {
        this.compiler = compiler;
    }

    /**
     * @param compiler a new one, since it collects the node's host expressions
     */
    public static NodeSteps build(PlanNode node, ScalarCompiler compiler) {
        StepBuilder builder = new StepBuilder(compiler);
        JoinPlan join = node instanceof ProbingNode probing ? builder.join(probing.asJoin()) : null;
        List<StepFactory<Batch>> steps =
                builder.specs(node).stream().flatMap(builder::compile).toList();
        return new NodeSteps(steps, join, compiler.hostExpressions().stream().distinct().toList());
    }

    private Stream<StepFactory<Batch>> compile(StepSpec spec) {
        if (spec instanceof StepSpec.Project project) {
            return project.projection().isIdentity(project.inputTypes().size())
                    ? Stream.empty()
                    : Stream.of(
                            compiler.calc(
                                    project.projection(), project.names(), project.inputTypes()));
        }
        return Stream.of(((StepSpec.Run) spec).step());
    }

    private List<StepSpec> specs(PlanNode node) {
        if (node instanceof CalcNode calc) {
            return run(calc(calc.projection(), calc));
        }
        if (node instanceof AggregateNode aggregate) {
            return aggregate.steps();
        }
        if (node instanceof WindowNode window) {
            return window.steps();
        }
        if (node instanceof SortNode sort) {
            return SortSteps.of(sort, sort.order(), 0, Long.MAX_VALUE, compiler);
        }
        if (node instanceof TopNNode top) {
            return SortSteps.of(
                    top, top.order(), top.range().offset(), top.range().end(), compiler);
        }
        if (node instanceof LimitNode limit) {
            // Flink's limit takes all its input, and so meets every error in it.
            boolean mayEndEarly = !Stage.endingWith(limit.input()).canFail();
            return run(
                    new LimitStep.Factory(
                            limit.range().offset(), limit.range().end(), mayEndEarly));
        }
        if (node instanceof ExpandNode expand) {
            return run(
                    new ExpandStep.Factory(
                            expand.projections().stream()
                                    .map(
                                            projection ->
                                                    new ExpandStep.Projection(
                                                            calc(projection, expand), 1))
                                    .toList()));
        }
        if (node instanceof BranchesNode branches) {
            return branches(branches);
        }
        if (node instanceof TruncateTimestampsNode truncation) {
            return truncation(truncation);
        }
        return node instanceof CorrelateNode correlate
                ? CorrelateSteps.of(correlate, compiler)
                : List.of();
    }

    private static List<StepSpec> run(StepFactory<Batch> step) {
        return List.of(new StepSpec.Run(step));
    }

    private StepFactory<Batch> calc(Projection projection, UnaryNode node) {
        return compiler.calc(projection, node.names(), node.input().types());
    }

    private List<StepSpec> branches(BranchesNode node) {
        List<ExpandStep.Projection> projections =
                node.branches().stream()
                        .map(
                                branch ->
                                        new ExpandStep.Projection(
                                                calc(branch.projection(), node), branch.copies()))
                        .toList();
        // A stage joins small batches before each step, but not before its end. So a step that
        // copies follows.
        return List.of(
                new StepSpec.Run(new ExpandStep.Factory(projections)),
                new StepSpec.Run(
                        compiler.calc(
                                Projection.identity(node.types()), node.names(), node.types())));
    }

    private List<StepSpec> truncation(TruncateTimestampsNode node) {
        List<LogicalType> types = new ArrayList<>(node.input().types());
        List<Scalar> outputs = new ArrayList<>();
        for (int source : node.sources()) {
            boolean truncates = node.truncated().contains(outputs.size());
            if (truncates && TypeChecks.isStoredAsMilliseconds(types.get(source))) {
                // An instant is held like a plain timestamp, which alone Flink can reinterpret as a
                // number.
                types.set(source, new TimestampType(3));
            }
            Scalar column = new Scalar.Column(source, types.get(source));
            outputs.add(truncates ? compiler.toMilliseconds(column) : column);
        }
        return List.of(new StepSpec.Project(new Projection(outputs, null), node.names(), types));
    }

    private JoinPlan join(JoinNode join) {
        JoinCondition condition = join.condition();
        Scalar rest = condition.rest();
        int[] read = rest == null ? new int[0] : rest.readColumns();
        List<LogicalType> types =
                join.inputs().stream().flatMap(side -> side.types().stream()).toList();
        return new JoinPlan(
                join.kind(),
                join.probe().types(),
                join.build().types(),
                condition.keys(join.strategy().probe()),
                condition.keys(join.strategy().build()),
                condition.nullsEqual(),
                rest == null
                        ? null
                        : compiler.condition(
                                rest.mapColumns(ColumnNumbers.positionAmong(read)),
                                ColumnNumbers.pick(types, read)),
                join.probeFirst(read),
                join.probeFirst(join.output()),
                join.order());
    }
}
