package io.flinkgpu.planner.ordering;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.planner.calcite.CalciteConfigBuilder;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

/** Flink's own planner and operators, with or without join ordering. */
public final class PlanningSession {
    private final TableEnvironment environment =
            TableEnvironment.create(EnvironmentSettings.inBatchMode());
    private RelNode lastPlan;

    private PlanningSession(List<String> tables, Map<String, String> options, boolean ordering) {
        environment.getConfig().set("table.gpu.enabled", "false");
        environment.getConfig().set("parallelism.default", "1");
        options.forEach(environment.getConfig()::set);
        FlinkChainedProgram<BatchOptimizeContext> program =
                FlinkBatchProgram.buildProgram(environment.getConfig());
        if (ordering) {
            JoinOrdering.install(program, environment.getConfig());
        }
        program.addLast("capture", (root, context) -> lastPlan = root);
        environment
                .getConfig()
                .setPlannerConfig(new CalciteConfigBuilder().replaceBatchProgram(program).build());
        tables.forEach(environment::executeSql);
    }

    public static PlanningSession ordering(List<String> tables, Map<String, String> options) {
        return new PlanningSession(tables, options, true);
    }

    public static PlanningSession stock(List<String> tables, Map<String, String> options) {
        return new PlanningSession(tables, options, false);
    }

    public TableEnvironment environment() {
        return environment;
    }

    /** The physical plan, before subplans are reused. */
    public RelNode plan(String query) {
        PlannerBase planner = (PlannerBase) ((TableEnvironmentImpl) environment).getPlanner();
        planner.optimize(
                planner.createRelBuilder()
                        .queryOperation(environment.sqlQuery(query).getQueryOperation())
                        .build());
        return lastPlan;
    }

    /**
     * The joins of the plan. The sides of an inner join are sorted, and one with no key is a
     * "cross".
     */
    public String order(String query) {
        return describe(plan(query));
    }

    private static String describe(RelNode node) {
        if (node instanceof TableScan scan) {
            return scan.getTable().getQualifiedName().get(2);
        }
        List<String> inputs = node.getInputs().stream().map(PlanningSession::describe).toList();
        if (!(node instanceof Join join)) {
            return String.join(", ", inputs);
        }
        if (join.getJoinType() != JoinRelType.INNER) {
            return "(" + String.join(" " + join.getJoinType().lowerName + " ", inputs) + ")";
        }
        return inputs.stream()
                .sorted()
                .collect(
                        Collectors.joining(
                                join.analyzeCondition().leftKeys.isEmpty() ? " cross " : " ",
                                "(",
                                ")"));
    }

    /**
     * Runs a query on a cluster that is up already, since starting one takes longer than the query.
     */
    public List<String> answer(String query, MiniCluster cluster) {
        URI address = cluster.getRestAddress().join();
        environment
                .getConfig()
                .set(DeploymentOptions.TARGET, "remote")
                .set(RestOptions.ADDRESS, address.getHost())
                .set(RestOptions.PORT, address.getPort());
        return CollectionUtil.iteratorToList(environment.executeSql(query).collect()).stream()
                .map(Row::toString)
                .sorted()
                .toList();
    }
}
