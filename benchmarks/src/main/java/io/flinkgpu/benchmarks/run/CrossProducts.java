package io.flinkgpu.benchmarks.run;

import java.util.regex.Pattern;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.OptimizerConfigOptions;

/**
 * Turns on stock Flink's join reordering for those queries whose written order has a cross product,
 * so that the baseline is fair.
 *
 * <p>Flink's reordering has no distinct counts to go by and ruins some sound orders, so it stays
 * off for the other queries.
 */
final class CrossProducts {
    private static final Pattern CROSS_PRODUCT =
            Pattern.compile(
                    "NestedLoopJoin\\(joinType=\\[InnerJoin], where=\\[true](?!.*singleRowJoin=\\[true])");

    private CrossProducts() {}

    /** Turns join reordering on in the session if the query needs it, else off, and says which. */
    static boolean reorderIfAny(TableEnvironment session, String sql) {
        session.getConfig().set(OptimizerConfigOptions.TABLE_OPTIMIZER_JOIN_REORDER_ENABLED, false);
        boolean found = CROSS_PRODUCT.matcher(session.explainSql(sql)).find();
        session.getConfig().set(OptimizerConfigOptions.TABLE_OPTIMIZER_JOIN_REORDER_ENABLED, found);
        return found;
    }
}
