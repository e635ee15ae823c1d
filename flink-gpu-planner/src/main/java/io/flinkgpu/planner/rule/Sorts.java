package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.sort.SortStep;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.sort.SortCodeGenerator;
import org.apache.flink.table.planner.plan.nodes.exec.spec.SortSpec;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Sorts as Flink's operators do. The engines put -0.0 before 0.0, and so does the binary prefix by
 * which Flink's sort compares its first keys. For the other keys, and in a top-N, the two zeros tie
 * and the next key decides. NaN ties with everything there, so a top-N takes it only if it is among
 * the first rows; the plugin puts it last in both directions.
 */
final class Sorts {
    private static final int NULL_FLAG_BYTES = 1;

    private Sorts() {}

    /** The rows of each task in the order of Flink's sort. */
    static GpuNode inEachTask(GpuNode input, List<SortKey> keys, Conversion conversion) {
        int binary = keysInPrefix(input, keys, conversion.settings());
        if (input.layout().isSortedBy(keys)
                || IntStream.range(0, keys.size())
                        .noneMatch(i -> needsOwnKey(input, keys, i, binary))) {
            return input.sortedInEachTask(keys);
        }
        return steps(input, keys, binary, 0, Long.MAX_VALUE, conversion)
                .toNode(
                        input.sortLabel(keys),
                        input.getRowType(),
                        new Layout(input.layout().distribution(), keys),
                        input.rows());
    }

    /** Steps that give the rows from an offset up to an end, in the order of Flink's top-N. */
    static StepChain top(
            GpuNode input, List<SortKey> keys, long offset, long end, Conversion conversion) {
        return steps(input, keys, 0, offset, end, conversion);
    }

    private static StepChain steps(
            GpuNode input,
            List<SortKey> keys,
            int binary,
            long offset,
            long end,
            Conversion conversion) {
        StepChain steps = new StepChain(input, conversion);
        Terms terms = new Terms(input);
        List<RexNode> columns = steps.columns();
        int width = columns.size();
        List<SortKey> compared = new ArrayList<>(keys);
        for (int i = 0; i < keys.size(); i++) {
            if (needsOwnKey(input, keys, i, binary)) {
                SortKey key = keys.get(i);
                compared.set(i, new SortKey(columns.size(), true, key.nullsFirst()));
                // Both -0.0 + 0.0 and 0.0 - -0.0 are 0.0, and NaN stays last.
                RexNode value = terms.cast(columns.get(key.column()), new DoubleType());
                columns.add(
                        key.ascending()
                                ? terms.plus(value, terms.real(0))
                                : terms.minus(terms.real(0), value));
            }
        }
        steps.calc(null, columns, "a sort key");
        steps.add(new SortStep.Factory(compared, offset, end), columns.size(), List.of());
        steps.calc(null, steps.columns().subList(0, width), input.getRowType().getFieldNames());
        return steps;
    }

    /**
     * An ascending last key needs none: its zeros may come in any order, and NaN is last already.
     */
    private static boolean needsOwnKey(
            GpuNode input, List<SortKey> keys, int position, int binary) {
        return position >= binary
                && (position < keys.size() - 1 || !keys.get(position).ascending())
                && input.types()
                        .get(keys.get(position).column())
                        .is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
    }

    /** How many keys have their first byte, and so their sign, in Flink's prefix. */
    private static int keysInPrefix(GpuNode input, List<SortKey> keys, PlanSettings settings) {
        SortSpec.SortSpecBuilder spec = SortSpec.builder();
        keys.forEach(key -> spec.addField(key.column(), key.ascending(), !key.nullsFirst()));
        SortCodeGenerator flink =
                new SortCodeGenerator(
                        settings.config(),
                        settings.classLoader(),
                        FlinkTypeFactory.toLogicalRowType(input.getRowType()),
                        spec.build());
        long bytesLeft = (Integer) flink.getKeyFullyDeterminesAndBytes()._2();
        int count = 0;
        while (count < flink.normalizedKeyNum() && bytesLeft > NULL_FLAG_BYTES) {
            bytesLeft -= (Integer) flink.normalizedKeyLengths().apply(count++);
        }
        return count;
    }
}
