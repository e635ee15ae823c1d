package io.flinkgpu.hook;

import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.QueryOperation;

/**
 * A parsed query that has not been optimized, for a tool that compares the answers of two runs. It
 * uses no class of Calcite, so the application's class loader can load it. It is immutable.
 */
@Internal
public interface LogicalQuery {
    /** A planner that can look into the queries that its own parser made. */
    interface Source {
        LogicalQuery inspect(QueryOperation query);
    }

    /**
     * One place at which the query reads a table, also through a view or in a subquery.
     *
     * @param replaceable false if it needs the table's own connector: for hints, metadata columns
     *     or lookups
     */
    record Scan(ContextResolvedTable table, boolean replaceable) {}

    /** A call whose result may differ between two correct runs. */
    record Cause(Kind kind, String function) {
        /** Why the result may differ. */
        public enum Kind {
            /** Its last digits depend on the order in which floats are added. */
            FLOAT_SUM,
            /** It depends on the order in which rows arrive, and cannot be made not to. */
            ROW_ORDER,
            NONDETERMINISTIC
        }
    }

    /**
     * What may differ between two correct runs, apart from the choice among ties.
     *
     * @param rows the calls that decide which rows there are
     * @param order the calls that decide the order of the rows
     * @param columns for each column, the calls that its values come from
     */
    record Variation(Set<Cause> rows, Set<Cause> order, List<Set<Cause>> columns) {}

    QueryOperation operation();

    List<Scan> scans();

    /** Reads other queries in place of the replaceable scans. Columns are matched by name. */
    LogicalQuery reading(Map<ObjectIdentifier, QueryOperation> replacements);

    /** Gives {@code CURRENT_TIMESTAMP} and the like this value on every run. */
    LogicalQuery at(ZonedDateTime now);

    Variation variation();

    /**
     * The columns whose values show whether rows come in the order of the final {@code ORDER BY}:
     * its keys, or all columns if the result lacks one of those. None if there is no such order.
     */
    List<Integer> orderColumns();

    /**
     * Whether the data has rows that tie where a sort, limit or window chooses among them. It errs
     * towards true.
     *
     * @param hasRows runs a query, and tells whether it gave any row
     */
    boolean hasTies(Function<QueryOperation, Boolean> hasRows);

    /** Orders rows that tie by all their other columns. */
    LogicalQuery breakingTies();

    /** Rounds off the digits of float sums that depend on the order of the additions. */
    LogicalQuery roundingFloatSums();
}
