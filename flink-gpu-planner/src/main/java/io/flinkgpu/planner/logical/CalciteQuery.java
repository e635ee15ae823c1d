package io.flinkgpu.planner.logical;

import io.flinkgpu.hook.LogicalQuery;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.operations.PlannerQueryOperation;

/** A {@link LogicalQuery} as Calcite's tree of logical nodes. */
@Internal
public final class CalciteQuery implements LogicalQuery {
    private final RelNode root;

    private CalciteQuery(RelNode root) {
        this.root = root;
    }

    /** The query has to come from SQL text. */
    public static LogicalQuery of(QueryOperation query) {
        return new CalciteQuery(tree(query));
    }

    private static RelNode tree(QueryOperation query) {
        return ((PlannerQueryOperation) query).getCalciteTree();
    }

    private static QueryOperation operation(RelNode tree) {
        // Flink asks for the SQL text only to name the job.
        return new PlannerQueryOperation(tree, () -> "compare");
    }

    @Override
    public QueryOperation operation() {
        return operation(root);
    }

    @Override
    public List<Scan> scans() {
        return new TableScans(root).list();
    }

    @Override
    public LogicalQuery reading(Map<ObjectIdentifier, QueryOperation> replacements) {
        return new CalciteQuery(
                new TableScans(root)
                        .replace(
                                replacements.entrySet().stream()
                                        .collect(
                                                Collectors.toMap(
                                                        Map.Entry::getKey,
                                                        entry -> tree(entry.getValue())))));
    }

    @Override
    public LogicalQuery at(ZonedDateTime now) {
        FixedClock clock = new FixedClock(root.getCluster().getRexBuilder(), now);
        return new CalciteQuery(Trees.transformUp(root, node -> node.accept(clock)));
    }

    @Override
    public Variation variation() {
        return Variations.of(root);
    }

    @Override
    public List<Integer> orderColumns() {
        return FinalOrder.columns(root);
    }

    @Override
    public boolean hasTies(Function<QueryOperation, Boolean> hasRows) {
        return TieSearch.findsAny(root, query -> hasRows.apply(operation(query)));
    }

    @Override
    public LogicalQuery breakingTies() {
        return new CalciteQuery(Trees.transformUp(root, TieBreaking::apply));
    }

    @Override
    public LogicalQuery roundingFloatSums() {
        return new CalciteQuery(FloatSumRounding.apply(root));
    }
}
