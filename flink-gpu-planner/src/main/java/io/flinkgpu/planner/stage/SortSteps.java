package io.flinkgpu.planner.stage;

import io.flinkgpu.planner.plan.UnaryNode;
import io.flinkgpu.planner.plan.property.SortOrder;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.StepSpec;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.sort.SortStep;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * The steps of a sort or a top-N. A float key in which Flink lets -0.0 and 0.0 tie is sorted by a
 * computed column instead; see {@link SortOrder}. NaN ties with everything in Flink, and we put it
 * last in both directions.
 */
final class SortSteps {
    private SortSteps() {}

    /** Steps that give the sorted rows from an offset up to an end. */
    static List<StepSpec> of(
            UnaryNode node, SortOrder order, long offset, long end, ScalarCompiler compiler) {
        List<LogicalType> types = node.input().types();
        Projection own = Projection.identity(types);
        List<Scalar> columns = new ArrayList<>(own.outputs());
        List<SortKey> compared = new ArrayList<>(order.keys());
        for (int i = order.binaryKeys(); i < compared.size(); i++) {
            SortKey key = compared.get(i);
            // The zeros of an ascending last key may come in any order, and NaN is last already.
            if ((i < compared.size() - 1 || !key.ascending())
                    && types.get(key.column()).is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                compared.set(i, new SortKey(columns.size(), true, key.nullsFirst()));
                columns.add(compiler.floatSortKey(columns.get(key.column()), key.ascending()));
            }
        }
        return List.of(
                new StepSpec.Project(new Projection(columns, null), "a sort key", types),
                new StepSpec.Run(new SortStep.Factory(compared, offset, end)),
                new StepSpec.Project(
                        own, node.names(), columns.stream().map(Scalar::type).toList()));
    }
}
