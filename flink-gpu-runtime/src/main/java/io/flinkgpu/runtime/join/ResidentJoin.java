package io.flinkgpu.runtime.join;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.engine.RowPairs;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.BatchQueue;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins with a whole build side in the engine. The output follows from the matching pairs, or from
 * each row's first match where the others make no difference.
 */
final class ResidentJoin implements Joiner {
    private final JoinPlan plan;
    private final JoinKind kind;
    private final long allowance;
    private final @Nullable BatchQueue carried;
    private final TaskMemory memory;
    private final Scope resources = new Scope();
    private final BatchQueue pending = resources.own(new BatchQueue());
    private final BatchQueue output = resources.own(new BatchQueue());

    /** At most one batch: the mask of the build rows to give at the end, as far as is known. */
    private final BatchQueue buildMask = resources.own(new BatchQueue());

    private final BuildSide build;
    private final PairFinder finder;
    private boolean owesBuildRows;
    private boolean stuck;

    /** The small pieces of a bucket are probed together, until a batch has had to be halved. */
    private long coalesceBytes;

    /** What one probe batch yields. The join takes it over once all the work has succeeded. */
    private record Probed(
            List<Batch> output,
            @Nullable Batch maskedProbe,
            @Nullable Batch buildMask,
            Scope owner) {}

    /** The parameters are those of {@link AdaptiveJoin}. */
    ResidentJoin(
            BuildSide build, long allowance, @Nullable BatchQueue carried, StepContext context) {
        this.plan = build.plan();
        this.kind = plan.kind();
        this.allowance = allowance;
        this.carried = carried;
        this.memory = context.memory();
        this.coalesceBytes = memory.targetBatchBytes();
        this.build = resources.own(build);
        resources.own(build::rest);
        this.finder = resources.own(new PairFinder(plan, context));
    }

    @Override
    public void add(BatchQueue probeRows) {
        probeRows.moveTo(pending);
    }

    @Override
    public void finish() {
        owesBuildRows = kind.tracksBuildRows();
    }

    @Override
    public @Nullable Batch next() {
        while (output.isEmpty() && (owesBuildRows || !pending.isEmpty())) {
            stuck = stuck || !build.fits(allowance) || !advance();
            if (stuck) {
                return null;
            }
        }
        return output.isEmpty() ? null : output.takeFirst(memory);
    }

    /** Whether the build side is too large to go on with. All output so far has been given. */
    boolean isStuck() {
        return stuck;
    }

    /** Borrowed: the probe rows that are not joined yet. */
    BatchQueue unprobed() {
        return pending;
    }

    /** Parts of the build side that remember which of their rows have been matched. */
    Division divideBuildSide(long partBytes) {
        if (!buildMask.isEmpty()) {
            build.attachMask(buildMask.first(), memory);
            buildMask.close();
        }
        return build.divide(partBytes, memory);
    }

    /** Does some work, or halves the probe batch. Returns false if the build side has to shrink. */
    private boolean advance() {
        pending.coalesceFirst(memory, coalesceBytes);
        Supplier<Optional<Probed>> work = pending.isEmpty() ? this::buildRows : this::probeFirst;
        Optional<Probed> probed;
        try {
            probed = memory.retry(work);
        } catch (BuildSide.DividedException e) {
            return false;
        } catch (BatchTooLargeException e) {
            boolean probeDivisible = !pending.isEmpty() && pending.first().rowCount() > 1;
            if (probeDivisible
                    && (pending.first().byteSize() > build.cost() || !build.isDivisible())) {
                probed = Optional.empty();
            } else if (build.isDivisible()) {
                return false;
            } else {
                probed = memory.retryWithHost(work);
            }
        }
        if (probed.isPresent()) {
            keep(probed.get());
        } else {
            coalesceBytes = pending.first().byteSize() / 2 - 1;
            pending.halveFirst(memory);
        }
        return true;
    }

    private void keep(Probed probed) {
        try (Scope unheld = probed.owner()) {
            if (pending.isEmpty()) {
                owesBuildRows = false;
            } else {
                pending.removeFirst().close();
            }
            for (Batch batch : probed.output()) {
                if (batch.rowCount() > 0) {
                    output.add(memory.hold(batch.retain()));
                }
            }
            if (probed.maskedProbe() != null) {
                requireNonNull(carried).add(memory.hold(probed.maskedProbe().retain()));
            }
            if (probed.buildMask() != null) {
                buildMask.close();
                buildMask.add(memory.hold(probed.buildMask().retain()));
            }
        }
    }

    /** Empty if the first probe batch has too many matches. */
    private Optional<Probed> probeFirst() {
        try (Scope results = new Scope();
                Scope scope = new Scope()) {
            BuildSide.Use side = scope.own(build.use(memory));
            if (side.hasNullKey()) {
                return Optional.of(new Probed(List.of(), null, null, results.transfer()));
            }
            Batch probe = scope.own(pending.first().lease(memory)).batch();
            RowPairs pairs = null;
            if (!plan.stopsAtFirstMatch()) {
                Optional<RowPairs> found = finder.match(probe, side);
                if (found.isEmpty()) {
                    return Optional.empty();
                }
                pairs = scope.own(found.get());
            }
            List<Batch> batches = new ArrayList<>();
            if (pairs != null && kind.givesPairs()) {
                batches.add(results.own(finder.gather(plan.output(), probe, side.rows(), pairs)));
            }
            Batch maskedProbe = null;
            Column probeMask = null;
            if (kind.tracksProbeRows()) {
                int width = plan.probeTypes().size();
                Column before = scope.own(maskSoFar(kind.probeRows(), probe, width));
                probeMask = scope.own(mark(before, true, pairs, probe, side));
                if (carried == null) {
                    batches.add(results.own(finder.probeRowsAlone(probe, probeMask)));
                } else {
                    maskedProbe = results.own(masked(probe, width, probeMask));
                }
            }
            if (pairs != null && kind.givesPairs() && plan.order() != JoinOrder.ANY) {
                batches =
                        List.of(
                                results.own(
                                        plan.order()
                                                .arrange(
                                                        batches,
                                                        pairs,
                                                        probeMask,
                                                        memory.engine())));
            }
            Batch newBuildMask =
                    kind.tracksBuildRows()
                            ? results.own(
                                    Batch.of(
                                            mark(
                                                    currentBuildMask(side, scope),
                                                    false,
                                                    pairs,
                                                    probe,
                                                    side)))
                            : null;
            return Optional.of(new Probed(batches, maskedProbe, newBuildMask, results.transfer()));
        }
    }

    private Optional<Probed> buildRows() {
        try (Scope results = new Scope();
                Scope scope = new Scope()) {
            BuildSide.Use side = scope.own(build.use(memory));
            Batch rows =
                    results.own(finder.buildRowsAlone(side.rows(), currentBuildMask(side, scope)));
            return Optional.of(new Probed(List.of(rows), null, null, results.transfer()));
        }
    }

    private Column currentBuildMask(BuildSide.Use side, Scope scope) {
        return buildMask.isEmpty()
                ? scope.own(maskSoFar(kind.buildRows(), side.rows(), plan.buildTypes().size()))
                : scope.own(buildMask.first().lease(memory)).batch().column(0);
    }

    private Column maskSoFar(JoinKind.Rows wanted, Batch side, int width) {
        return side.columnCount() > width
                ? side.column(width).retain()
                : memory.engine()
                        .constant(
                                Expression.Literal.of(wanted == JoinKind.Rows.UNMATCHED),
                                side.rowCount());
    }

    /**
     * One side's mask, with the matches of a probe batch added.
     *
     * @param pairs all the matches, or null to look for each row's first
     */
    private Column mark(
            Column mask,
            boolean ofProbe,
            @Nullable RowPairs pairs,
            Batch probe,
            BuildSide.Use side) {
        boolean value = (ofProbe ? kind.probeRows() : kind.buildRows()) == JoinKind.Rows.MATCHED;
        return pairs == null
                ? new FirstMatches(plan, finder, memory.engine(), probe, side).mark(mask, value)
                : memory.engine().mark(mask, ofProbe ? pairs.probe() : pairs.build(), value);
    }

    /** The first columns of a side, then the mask. */
    static Batch masked(Batch side, int width, Column mask) {
        return Batch.build(
                width + 1, side.rowCount(), i -> (i < width ? side.column(i) : mask).retain());
    }

    @Override
    public void close() {
        resources.close();
    }
}
