package io.flinkgpu.planner.physical;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.runtime.engine.SortKey;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollationTraitDef;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexProgram;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.plan.nodes.exec.spec.SortSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLocalHashAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalLocalSortAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistributionTraitDef;
import org.apache.flink.table.planner.plan.utils.FlinkRelOptUtil;

/** Reads the distribution and order that Flink's optimizer has promised for a node. */
@Internal
public final class FlinkTraits {
    private FlinkTraits() {}

    public static FlinkRelDistribution distribution(RelNode node) {
        return requireNonNull(node.getTraitSet().getTrait(FlinkRelDistributionTraitDef.INSTANCE()));
    }

    /** The distribution and order on which the node's consumers in Flink's plan may rely. */
    public static FlinkLayout promised(RelNode node) {
        FlinkLayout.Kind kind =
                switch (distribution(node).getType()) {
                    case ANY ->
                            node instanceof Values ? FlinkLayout.Kind.SINGLE : FlinkLayout.Kind.ANY;
                    case SINGLETON -> FlinkLayout.Kind.SINGLE;
                    case BROADCAST_DISTRIBUTED -> FlinkLayout.Kind.BROADCAST;
                    default -> FlinkLayout.Kind.PARTITIONED;
                };
        return new FlinkLayout(kind, sortKeys(collation(node)));
    }

    /** The order that a node's rows have, as far as Flink's plan claims one. */
    public static RelCollation collation(RelNode node) {
        // Local aggregates carry their input's order, under the input's column numbers.
        if (node instanceof BatchPhysicalLocalSortAggregate local) {
            return RelCollations.of(
                    IntStream.range(0, local.grouping().length)
                            .mapToObj(FlinkRelOptUtil::ofRelFieldCollation)
                            .toList());
        }
        // Calcite works out the order of literals by Java's rules, which are not Flink's.
        if (node instanceof BatchPhysicalLocalHashAggregate
                || node instanceof BatchPhysicalWindowAggregateBase windows && !windows.isFinal()
                || node instanceof Values) {
            return RelCollations.EMPTY;
        }
        int columns = node.getRowType().getFieldCount();
        return requireNonNull(node.getTraitSet().getTraits(RelCollationTraitDef.INSTANCE)).stream()
                .filter(order -> order.getKeys().stream().allMatch(key -> key < columns))
                .map(order -> node instanceof Calc calc ? passedOn(calc, order) : order)
                .max(Comparator.comparingInt(order -> order.getKeys().size()))
                .orElse(RelCollations.EMPTY);
    }

    /**
     * Calcite also claims an order for {@code x + 1} where {@code x} is any key, even a later one.
     */
    private static RelCollation passedOn(Calc calc, RelCollation claimed) {
        RexProgram program = calc.getProgram();
        List<RelFieldCollation> given = collation(calc.getInput()).getFieldCollations();
        List<RelFieldCollation> keys = claimed.getFieldCollations();
        int kept = 0;
        while (kept < Math.min(keys.size(), given.size())
                && program.expandLocalRef(
                                program.getProjectList().get(keys.get(kept).getFieldIndex()))
                        instanceof RexInputRef source
                && keys.get(kept).withFieldIndex(source.getIndex()).equals(given.get(kept))) {
            kept++;
        }
        return RelCollations.of(keys.subList(0, kept));
    }

    /** As in Flink's sort, a column counts only where it first comes. */
    public static List<SortKey> sortKeys(RelCollation collation) {
        Map<Integer, SortKey> keys = new LinkedHashMap<>();
        for (RelFieldCollation key : collation.getFieldCollations()) {
            keys.putIfAbsent(
                    key.getFieldIndex(),
                    new SortKey(
                            key.getFieldIndex(),
                            !key.direction.isDescending(),
                            key.nullDirection != RelFieldCollation.NullDirection.LAST));
        }
        return List.copyOf(keys.values());
    }

    public static List<SortKey> sortKeys(SortSpec spec) {
        return Arrays.stream(spec.getFieldSpecs())
                .map(
                        field ->
                                new SortKey(
                                        field.getFieldIndex(),
                                        field.getIsAscendingOrder(),
                                        !field.getNullIsLast()))
                .toList();
    }
}
