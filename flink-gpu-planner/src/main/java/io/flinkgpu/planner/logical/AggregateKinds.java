package io.flinkgpu.planner.logical;

import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;

/** Says how the result of an aggregate or window function depends on the order of its rows. */
final class AggregateKinds {
    private static final Set<SqlKind> SUMS = Set.of(SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG);

    private static final Set<SqlKind> RANKS =
            Set.of(SqlKind.RANK, SqlKind.DENSE_RANK, SqlKind.PERCENT_RANK, SqlKind.CUME_DIST);

    private static final Set<String> BY_POSITION =
            Set.of(
                    "ROW_NUMBER",
                    "NTILE",
                    "LEAD",
                    "LAG",
                    "FIRST_VALUE",
                    "LAST_VALUE",
                    "LISTAGG",
                    "ARRAY_AGG");

    private AggregateKinds() {}

    /** Whether it is a sum, mean or variance of floats. */
    static boolean addsFloats(SqlAggFunction function, RelDataType result) {
        return SqlTypeUtil.isApproximateNumeric(result)
                && (isSumOrMean(function)
                        || SqlKind.AVG_AGG_FUNCTIONS.contains(function.getKind()));
    }

    static boolean isSumOrMean(SqlAggFunction function) {
        return SUMS.contains(function.getKind());
    }

    /** Whether the same rows may give another result if they come in another order. */
    static boolean seesOrder(SqlAggFunction function) {
        return BY_POSITION.contains(function.getName())
                || function.getKind() == SqlKind.JSON_ARRAYAGG
                || function instanceof BridgingSqlAggFunction bridged
                        && bridged.getDefinition() instanceof UserDefinedFunction;
    }

    /** Whether a window's result depends on the order of rows that tie on its keys. */
    static boolean seesTies(RexOver call) {
        RexWindow window = call.getWindow();
        return seesOrder(call.getAggOperator())
                || window.isRows()
                        && !RANKS.contains(call.getKind())
                        && !(window.getLowerBound().isUnbounded()
                                && window.getUpperBound().isUnbounded());
    }

    /** A range with an offset allows only one sort key. */
    static boolean takesMoreKeys(RexWindow window) {
        return window.isRows()
                || window.getLowerBound().getOffset() == null
                        && window.getUpperBound().getOffset() == null;
    }
}
