package io.flinkgpu.planner.pass;

import io.flinkgpu.planner.estimate.RelationEstimate;
import io.flinkgpu.planner.plan.CalcNode;
import io.flinkgpu.planner.plan.KeyFilterNode;
import io.flinkgpu.planner.plan.NodeLabel;
import io.flinkgpu.planner.plan.Plan;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.PlanOptions;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.SortNode;
import io.flinkgpu.planner.plan.TopNNode;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.RowRange;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.join.BuildKeyValues;
import java.util.Arrays;
import java.util.List;

/**
 * Rewrites a top-N of a wide table so that it reads few whole rows. A first scan reads only the
 * sort keys, and finds those of the top rows. A second scan reads all columns, but skips the files
 * and row groups whose statistics rule those keys out. That works on an unsorted table too, because
 * the top keys lie beyond the minimum or maximum of most row groups.
 */
final class LateMaterialization implements Pass {
    /** A scan would know more keys than this only by their range. */
    private static final int MOST_ROWS = 1000;

    /** Where nothing can be skipped, the first scan adds at most this share to the reading. */
    private static final double MOST_EXTRA_SHARE = 0.25;

    @Override
    public Plan apply(Plan plan, PlanOptions options) {
        return !options.runtimeFilters()
                ? plan
                : plan.transformUp(
                        node ->
                                node instanceof TopNNode top && !top.range().global()
                                        ? rewrite(top, options)
                                        : node);
    }

    private static PlanNode rewrite(TopNNode top, PlanOptions options) {
        int[] columns = Arrays.stream(top.order().columns()).distinct().sorted().toArray();
        if (top.range().end() > MOST_ROWS || !pays(top.input(), columns, options)) {
            return top;
        }
        List<SortKey> keys =
                top.keys().stream()
                        .map(
                                key ->
                                        new SortKey(
                                                Arrays.binarySearch(columns, key.column()),
                                                key.ascending(),
                                                key.nullsFirst()))
                        .toList();
        PlanNode narrow = ColumnPruning.select(top.input(), columns, List.of()).orElseThrow();
        PlanNode first =
                firstRows(
                        firstRows(narrow, keys, top.range().end(), false),
                        keys,
                        top.range().end(),
                        true);
        return top.withInput(
                new KeyFilterNode(
                        top.input(),
                        columns,
                        first,
                        ColumnNumbers.all(columns.length),
                        true,
                        Long.MAX_VALUE));
    }

    private static PlanNode firstRows(
            PlanNode input, List<SortKey> keys, long count, boolean global) {
        NodeLabel label = SortNode.label("GpuTopN", keys, input.names()).with("fetch", count);
        return new TopNNode(
                input.header().forAdded("").withLabel(label).withRows(count),
                input,
                keys,
                new RowRange(0, count, global));
    }

    private static boolean pays(PlanNode input, int[] columns, PlanOptions options) {
        if (!((input instanceof CalcNode calc ? calc.input() : input) instanceof ScanNode scan)) {
            return false;
        }
        Projection projection =
                input instanceof CalcNode calc
                        ? calc.projection()
                        : Projection.identity(scan.types());
        Projection keys = projection.select(columns);
        RelationEstimate estimate = scan.size().estimate();
        return scan.source().skipsByKeys()
                && !scan.inFileOrder()
                && scan.size().isKnown()
                && scan.size().bytes() > options.broadcastBytes()
                && !projection.canFail()
                && keys.outputs().stream().map(Scalar::type).allMatch(BuildKeyValues::supports)
                && keys.outputs().stream().anyMatch(key -> key.copiedColumn() >= 0)
                && Arrays.stream(ColumnNumbers.readBy(keys.expressions()))
                                .mapToDouble(column -> estimate.column(column).bytes())
                                .sum()
                        <= MOST_EXTRA_SHARE * estimate.rowBytes();
    }
}
