package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.runtime.expression.PlannedExpression;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Compiles SQL expressions as for a Calc, without planning a query. */
final class SqlExpressions {
    private static final TableEnvironmentImpl ENVIRONMENT =
            (TableEnvironmentImpl) TableEnvironment.create(EnvironmentSettings.inBatchMode());

    private SqlExpressions() {}

    static synchronized RexNode parse(KernelCase sql) {
        PlannerBase planner = (PlannerBase) ENVIRONMENT.getPlanner();
        RowType input =
                RowType.of(
                        types(sql).toArray(LogicalType[]::new),
                        sql.columns().toArray(String[]::new));
        RexNode parsed =
                planner.plannerContext()
                        .getRexFactory()
                        .createSqlToRexConverter(input, null)
                        .convertToRexNode(sql.quotedSql());
        // This is what turns lists and ranges into searches.
        return new RexSimplify(
                        planner.plannerContext().getCluster().getRexBuilder(),
                        RelOptPredicateList.EMPTY,
                        RexUtil.EXECUTOR)
                .simplifyPreservingType(parsed, RexUnknownAs.UNKNOWN, true);
    }

    static List<LogicalType> types(KernelCase sql) {
        return sql.columns().stream().map(column -> Input.named(column).type).toList();
    }

    static ExpressionCompiler compiler(String zone, String... disabled) {
        TableConfig config = TableConfig.getDefault();
        config.set(TableConfigOptions.LOCAL_TIME_ZONE, zone);
        config.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
        return new ExpressionCompiler(
                config, SqlExpressions.class.getClassLoader(), Set.of(disabled));
    }

    static synchronized boolean hasKernels(KernelCase sql) {
        RexNode parsed = parse(sql);
        return parsed instanceof RexCall && compiler(sql.zone()).kernels(parsed).isPresent();
    }

    /** Fails unless every call has a kernel. */
    static synchronized PlannedExpression.Calculated compile(KernelCase sql) {
        RexNode parsed = parse(sql);
        ExpressionCompiler compiler = compiler(sql.zone());
        PlannedExpression computation = compiler.condition(parsed, types(sql)).test();
        assertThat(compiler.hostExpressions()).as("what has no kernel").isEmpty();
        assertThat(computation).as("%s", parsed).isInstanceOf(PlannedExpression.Calculated.class);
        return (PlannedExpression.Calculated) computation;
    }
}
