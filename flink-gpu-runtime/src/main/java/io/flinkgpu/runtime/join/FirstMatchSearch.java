package io.flinkgpu.runtime.join;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.FrameBoundary;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.table.types.logical.IntType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a semi or anti join that have a partner under its condition, without testing
 * every pair. Each round tests a few more candidates for the rows that have no partner yet, so a
 * row costs at most a few times as many tests as it takes to reach its first match.
 *
 * <p>Candidates are taken from both ends of a key's rows in turn. Flink starts at one end or the
 * other, depending on the key's type, and a condition such as {@code b.id > a.id} is quick from one
 * end only.
 */
final class FirstMatchSearch {
    private static final int FIRST_ROUND_CANDIDATES = 2;
    private static final int GROWTH = 3;

    // The columns of a batch of searches: a row, and the range of its candidates.
    private static final int ROW = 0;
    private static final int START = 1;
    private static final int END = 2;

    private final JoinPlan plan;
    private final PairFinder finder;
    private final Engine engine;
    private final Batch probe;
    private final BuildSide.Use build;
    private final boolean forBuildRows;

    /** The rows that come out are those of the side that the kind of join tracks. */
    FirstMatchSearch(
            JoinPlan plan, PairFinder finder, Engine engine, Batch probe, BuildSide.Use build) {
        this.plan = plan;
        this.finder = finder;
        this.engine = engine;
        this.probe = probe;
        this.build = build;
        this.forBuildRows = plan.kind().tracksBuildRows();
    }

    /**
     * A copy of the tracked side's mask, with a value in the rows that have a partner. Rows that
     * have that value already are not searched again.
     */
    Column mark(Column mask, boolean value) {
        try (Scope scope = new Scope();
                Scope current = new Scope()) {
            Column candidateRows = null;
            Batch searches;
            KeyGroups groups = build.groups();
            if (groups != null) {
                RowPairs probed = scope.own(probeGroups(groups));
                RowPairs members = groups.members();
                RowPairs others = forBuildRows ? probed : members;
                candidateRows = others.probe();
                searches = scope.own(withinGroups(forBuildRows ? members : probed, others));
            } else {
                searches = scope.own(overAllRows());
            }
            searches = current.own(withoutMarked(searches, mask, value));
            Column result = current.own(mask.retain());
            int maxPairs = finder.pairsInBatch(probe, build.rows());
            int candidateCount = (forBuildRows ? probe : build.rows()).rowCount();
            int tested = 0;
            while (searches.rowCount() > 0 && tested < candidateCount) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new CancelTaskException();
                }
                long wanted = Math.max(FIRST_ROUND_CANDIDATES, (long) GROWTH * tested);
                int affordable = Math.max(1, maxPairs / searches.rowCount());
                int count = (int) Math.min(Math.min(wanted, affordable), candidateCount - tested);
                try (Scope previous = current.transfer();
                        RowPairs candidates =
                                engine.candidatePairs(
                                        searches.column(START),
                                        searches.column(END),
                                        tested,
                                        count);
                        Column found = successful(searches, candidates, candidateRows);
                        Column rows = gather(searches.column(ROW), found)) {
                    result = current.own(engine.setInMask(result, rows, value));
                    searches = current.own(unfinished(searches, candidates.probe(), found));
                }
                tested += count;
            }
            return result.retain();
        }
    }

    private RowPairs probeGroups(KeyGroups groups) {
        try (Batch keys = probe.select(plan.probeKeys())) {
            return groups.groupsOf(keys, engine);
        }
    }

    /** Both arguments pair rows with their groups. The ranges count the pairs of the others. */
    private Batch withinGroups(RowPairs tracked, RowPairs others) {
        try (Batch rows = tracked.toBatch();
                Batch source = others.toBatch()) {
            return Batch.build(
                    END + 1,
                    rows.rowCount(),
                    column ->
                            column == ROW
                                    ? tracked.probe().retain()
                                    : engine.findBoundaries(
                                            source,
                                            rows,
                                            new FrameBoundary(
                                                    List.of(RowPairs.BY_BUILD), 0, column == END)));
        }
    }

    private Batch overAllRows() {
        int rowCount = (forBuildRows ? build.rows() : probe).rowCount();
        int end = (forBuildRows ? probe : build.rows()).rowCount();
        try (RowPairs rowsAndZeros = engine.crossJoin(rowCount, 1);
                Batch started = rowsAndZeros.toBatch();
                Batch ends =
                        Batch.of(
                                engine.constant(
                                        new Expression.Literal((long) end, new IntType()),
                                        rowCount))) {
            return started.withColumnsOf(ends);
        }
    }

    private Batch withoutMarked(Batch searches, Column mask, boolean value) {
        try (Scope scope = new Scope()) {
            Column marks = scope.own(gather(mask, searches.column(ROW)));
            if (!value) {
                return engine.filter(searches, marks);
            }
            RowPairs numbers = scope.own(engine.crossJoin(searches.rowCount(), 1));
            Batch marked = scope.own(engine.filter(scope.own(numbers.toBatch()), marks));
            return unfinished(searches, numbers.probe(), marked.column(0));
        }
    }

    /**
     * The numbers of the searches for which one of the candidates meets the condition.
     *
     * @param candidateRows the row for each number in a range; null if those are rows themselves
     */
    private Column successful(Batch searches, RowPairs candidates, @Nullable Column candidateRows) {
        try (Column own = gather(searches.column(ROW), candidates.probe());
                Column other =
                        candidateRows == null
                                ? candidates.build().retain()
                                : gather(candidateRows, candidates.build());
                RowPairs pairs =
                        forBuildRows
                                ? new RowPairs(other.retain(), own.retain())
                                : new RowPairs(own.retain(), other.retain());
                Column meets = finder.test(probe, build.rows(), pairs);
                Batch tried = Batch.of(candidates.probe().retain());
                Batch found = engine.filter(tried, meets)) {
            return found.column(0).retain();
        }
    }

    /** The searches whose numbers are among those that were tried, and not among those found. */
    private Batch unfinished(Batch searches, Column tried, Column found) {
        try (Column none = engine.constant(Expression.Literal.of(false), searches.rowCount());
                Column going = engine.setInMask(none, tried, true);
                Column left = engine.setInMask(going, found, false)) {
            return engine.filter(searches, left);
        }
    }

    private Column gather(Column values, Column rows) {
        try (Batch all = Batch.of(values.retain());
                Batch gathered = engine.gather(all, rows)) {
            return gathered.column(0).retain();
        }
    }
}
