package io.flinkgpu.planner.stage;

import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.TableCall;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Compiles the expressions of one node, and makes the few that steps need of their own. It is an
 * interface because the work takes Flink's code generator.
 */
@Internal
public interface ScalarCompiler {
    /**
     * A call of a table function on the host.
     *
     * @param arguments the values to send there, over the columns of the row
     * @param code takes a row of the arguments
     */
    record HostTableCall(
            List<Scalar> arguments, GeneratedFunction<FlatMapFunction<RowData, RowData>> code) {}

    /**
     * @param names what EXPLAIN calls each output if that has to be evaluated on the host
     */
    StepFactory<Batch> calc(
            Projection projection, List<String> names, List<LogicalType> inputTypes);

    /** A condition for a step that may evaluate it again for the same rows. */
    Condition condition(Scalar condition, List<LogicalType> inputTypes);

    HostTableCall tableFunction(TableCall call);

    /**
     * A DOUBLE whose ascending order is the wanted order of a float, with equal zeros and NaN last.
     */
    Scalar floatSortKey(Scalar value, boolean ascending);

    /** A TIMESTAMP(3), or a nested value, without the digits below a millisecond. */
    Scalar toMilliseconds(Scalar value);

    Scalar isPositive(Scalar number);

    /** The expressions compiled so far that Flink's code will evaluate, each with its reason. */
    List<Reason> hostExpressions();
}
