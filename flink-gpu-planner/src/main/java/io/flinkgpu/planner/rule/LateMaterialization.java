package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.Totality;
import io.flinkgpu.planner.node.FlinkTraits;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.statistics.Profile;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.join.BuildKeyValues;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortLimit;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalTableSourceScan;

/**
 * Spares a top-N of a wide table most of its reading. A first scan of the sort keys alone finds
 * those of the first rows. They then filter the scan of all columns, which skips the files and row
 * groups that lack them. The least and the greatest values are just what statistics hold, so that
 * works even where the table is in no order.
 */
final class LateMaterialization {
    /** More keys are known to a scan only by their range. */
    private static final int MOST_ROWS = 1000;

    /** Where nothing can be skipped, the first scan adds at most this share to the reading. */
    private static final double MOST_EXTRA_SHARE = 0.25;

    private LateMaterialization() {}

    /** The input of the top-N that each task makes, filtered if that is likely to pay. */
    static GpuNode input(BatchPhysicalSortLimit top, Conversion conversion) {
        GpuNode rows = conversion.input(top, 0);
        List<SortKey> keys = FlinkTraits.sortKeys(top.getCollation());
        int[] columns = keys.stream().mapToInt(SortKey::column).distinct().sorted().toArray();
        if (!pays(top, columns, conversion)) {
            return rows;
        }
        return conversion
                .narrowedInput(top, columns, List.of())
                .map(
                        narrow -> {
                            List<SortKey> narrowKeys =
                                    keys.stream()
                                            .map(
                                                    key ->
                                                            new SortKey(
                                                                    Arrays.binarySearch(
                                                                            columns, key.column()),
                                                                    key.ascending(),
                                                                    key.nullsFirst()))
                                            .toList();
                            GpuNode first =
                                    first(
                                            first(narrow, narrowKeys, top, conversion).single(),
                                            narrowKeys,
                                            top,
                                            conversion);
                            return new KeyFilter(0, null, columns, Columns.all(first), true)
                                    .apply(rows, first);
                        })
                .orElse(rows);
    }

    private static GpuNode first(
            GpuNode input, List<SortKey> keys, BatchPhysicalSortLimit top, Conversion conversion) {
        long end = RowRange.of(top).end();
        return Sorts.top(input, keys, 0, end, conversion)
                .toNode(
                        new GpuNode.Label(
                                "GpuTopN",
                                input.sortLabel(keys).with("fetch", end).terms(),
                                List.of()),
                        input.getRowType(),
                        new Layout(input.layout().distribution(), keys),
                        (double) end);
    }

    private static boolean pays(BatchPhysicalSortLimit top, int[] columns, Conversion conversion) {
        RelNode source = conversion.source(top, 0);
        RelNode scan = source instanceof Calc ? conversion.source(source, 0) : source;
        List<RexNode> expressions =
                source instanceof Calc calc
                        ? CalcRule.expressions(calc.getProgram())
                        : Columns.references(source);
        List<RexNode> keys = Arrays.stream(columns).mapToObj(expressions::get).toList();
        if (!PlanSettings.wantsRuntimeFilters(conversion.settings().config())
                || RowRange.of(top).end() > MOST_ROWS
                || !(scan instanceof BatchPhysicalTableSourceScan files)
                || !conversion.isConverted(scan)
                || FileTables.parquet(files.tableSourceTable()).isEmpty()
                || conversion.keepsRowOrder(scan)
                || !conversion.estimates().isKnown(scan)
                || conversion.bytes(scan) <= conversion.settings().broadcastBytes()
                || !expressions.stream().allMatch(Totality::isTotal)
                || !keys.stream().map(Terms::typeOf).allMatch(BuildKeyValues::supports)
                || keys.stream().noneMatch(RexInputRef.class::isInstance)) {
            return false;
        }
        List<RexNode> narrow =
                Stream.concat(
                                keys.stream(),
                                expressions.stream().skip(source.getRowType().getFieldCount()))
                        .toList();
        Profile profile = conversion.estimates().profile(scan);
        return Arrays.stream(Columns.readBy(narrow))
                        .mapToDouble(column -> profile.column(column).bytes())
                        .sum()
                <= MOST_EXTRA_SHARE * conversion.estimates().rowBytes(scan);
    }
}
