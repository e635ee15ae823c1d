package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.plan.CorrelateNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.planner.plan.spec.TableCall;
import io.flinkgpu.runtime.engine.UnnestSpec;
import io.flinkgpu.runtime.expand.ReplicateStep;
import io.flinkgpu.runtime.expand.TableFunctionStep;
import io.flinkgpu.runtime.expand.UnnestStep;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a correlate: one that computes the call's arguments, the call, and one that filters
 * its results and picks the output. Only the columns that are read later are copied for each
 * result, which an unnested array seldom is.
 */
final class CorrelateSteps {
    private final CorrelateNode node;
    private final TableCall call;
    private final ScalarCompiler compiler;
    private final List<StepSpec> steps = new ArrayList<>();

    /** The input columns that the call copies, and the fields of its results that it gives. */
    private final List<Scalar> copied = new ArrayList<>();

    private final List<Integer> fields = new ArrayList<>();

    private CorrelateSteps(CorrelateNode node, ScalarCompiler compiler) {
        this.node = node;
        this.call = node.call();
        this.compiler = compiler;
    }

    static List<StepSpec> of(CorrelateNode node, ScalarCompiler compiler) {
        return new CorrelateSteps(node, compiler).build();
    }

    private List<StepSpec> build() {
        int width = node.input().width();
        List<Scalar> all =
                Projection.identity(joined(node.input().types(), call.resultTypes())).outputs();
        Scalar condition = call.condition();
        Projection result =
                new Projection(
                        ColumnNumbers.pick(all, node.output()),
                        condition == null || call.runsOnHost()
                                ? null
                                : condition.mapColumns(field -> field + width));
        int[] given = ColumnNumbers.readBy(result.expressions());
        for (int column : given) {
            if (column < width) {
                copied.add(all.get(column));
            } else {
                fields.add(column - width);
            }
        }
        List<LogicalType> types =
                call.runsOnHost() ? callOnHost() : call.unnests() ? unnest() : replicate();
        steps.add(
                new StepSpec.Project(
                        result.mapColumns(ColumnNumbers.positionAmong(given)),
                        node.names(),
                        types));
        return steps;
    }

    /** This and the next two add the call, and give the types of the columns after it. */
    private List<LogicalType> callOnHost() {
        ScalarCompiler.HostTableCall host = compiler.tableFunction(call);
        compute(host.arguments(), null, "an argument");
        steps.add(
                new StepSpec.Run(
                        new TableFunctionStep.Factory(
                                copied.size(), host.code(), fields, fieldTypes(), call.outer())));
        return joined(typesOf(copied), fieldTypes());
    }

    private List<LogicalType> unnest() {
        compute(call.operands(), null, "the collection");
        UnnestSpec spec =
                new UnnestSpec(
                        call.operands().get(0).type(),
                        call.resultTypes(),
                        fields,
                        call.kind() == TableCall.Kind.UNNEST_WITH_ORDINALITY,
                        call.outer());
        steps.add(new StepSpec.Run(new UnnestStep.Factory(copied.size(), spec)));
        return joined(typesOf(copied), fieldTypes());
    }

    private List<LogicalType> replicate() {
        Scalar count = call.operands().get(0);
        List<Scalar> arguments =
                joined(
                        fields.stream().map(field -> call.operands().get(field + 1)).toList(),
                        List.of(count));
        compute(arguments, compiler.isPositive(count), "an argument");
        steps.add(new StepSpec.Run(new ReplicateStep.Factory(copied.size() + fields.size())));
        return joined(
                typesOf(joined(copied, arguments)), List.of(new BigIntType(), new BigIntType()));
    }

    private void compute(List<Scalar> arguments, @Nullable Scalar condition, String role) {
        steps.add(
                new StepSpec.Project(
                        new Projection(joined(copied, arguments), condition),
                        role,
                        node.input().types()));
    }

    private List<LogicalType> fieldTypes() {
        return fields.stream().map(call.resultTypes()::get).toList();
    }

    private static List<LogicalType> typesOf(List<Scalar> columns) {
        return columns.stream().map(Scalar::type).toList();
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
