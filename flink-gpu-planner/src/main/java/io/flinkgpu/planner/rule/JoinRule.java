package io.flinkgpu.planner.rule;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.expression.RowWiseCalls;
import io.flinkgpu.planner.expression.Totality;
import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.expression.Condition;
import io.flinkgpu.runtime.join.JoinKind;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import io.flinkgpu.runtime.join.JoinPlan;
import io.flinkgpu.runtime.stage.JoinStageOperator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalHashJoin;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalJoinBase;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSortMergeJoin;
import org.apache.flink.table.planner.plan.utils.OperatorType;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.apache.flink.table.types.logical.LogicalType;

/** Runs Flink's hash, merge and nested-loop joins as one kind of step, with its own strategy. */
final class JoinRule implements Rule.Narrowing<BatchPhysicalJoinBase> {
    private static final double GAIN_PER_ROW = 3;

    @Override
    public String name() {
        return "join";
    }

    @Override
    public Class<BatchPhysicalJoinBase> nodeClass() {
        return BatchPhysicalJoinBase.class;
    }

    @Override
    public List<RexNode> evaluated(BatchPhysicalJoinBase join) {
        return List.of(join.getCondition());
    }

    @Override
    public Optional<String> fallbackReason(BatchPhysicalJoinBase join, Planning planning) {
        JoinCondition condition = JoinCondition.of(join);
        Optional<String> keys = KeyTypes.fallbackReason(join.getLeft(), condition.leftKeys());
        if (keys.isPresent()) {
            return keys;
        }
        if (!JoinCondition.canHash(join, condition.leftKeys(), condition.rightKeys())) {
            return Optional.of("its keys differ in type");
        }
        if (join instanceof BatchPhysicalSortMergeJoin
                && ColumnTypes.anyFloat(ColumnTypes.of(join.getLeft()), condition.leftKeys())) {
            return Optional.of("Flink's merge join has its own rule for NaN and -0.0 keys");
        }
        if (join instanceof BatchPhysicalSortMergeJoin
                && Stream.of(OperatorType.BroadcastHashJoin, OperatorType.ShuffleHashJoin)
                        .allMatch(
                                hash ->
                                        TableConfigUtils.isOperatorDisabled(
                                                planning.settings().config(), hash))) {
            return Optional.of(
                    "'"
                            + ExecutionConfigOptions.TABLE_EXEC_DISABLED_OPERATORS.key()
                            + "' rules out hash joins");
        }
        return RowWiseCalls.fallbackReason(evaluated(join));
    }

    @Override
    public double gain(BatchPhysicalJoinBase join, Planning planning) {
        return GAIN_PER_ROW * (planning.rows(join.getLeft()) + planning.rows(join.getRight()));
    }

    @Override
    public GpuNode convert(
            BatchPhysicalJoinBase join,
            int[] columns,
            List<RexNode> filters,
            Conversion conversion) {
        JoinCondition condition = JoinCondition.of(join);
        boolean ordered = conversion.keepsRowOrder(join);
        boolean fineKeys =
                IntStream.range(0, 2).anyMatch(side -> fineKeys(join, side, conversion).length > 0);
        KeyFilter filter =
                ordered || fineKeys
                        ? null
                        : KeyFilter.choose(join, condition, conversion).orElse(null);
        List<GpuNode> inputs =
                new ArrayList<>(
                        filter == null
                                ? List.of(conversion.input(join, 0), conversion.input(join, 1))
                                : filter.convertInputs(join, conversion));
        for (int side = 0; side < 2; side++) {
            int[] fine = fineKeys(join, side, conversion);
            if (fine.length > 0) {
                condition = condition.withKeysMoved(side, fine, inputs.get(side).types().size());
                inputs.set(side, StoredTimestamps.appendedTo(inputs.get(side), fine, conversion));
            }
        }
        JoinStrategy strategy =
                ordered
                        ? JoinStrategy.ofFlink(join).orElseThrow()
                        : JoinStrategy.choose(join, condition, inputs, conversion);
        List<GpuNode> given =
                filter == null ? inputs : filter.beforeExchange(inputs, strategy, condition);
        int[] probeKeys = condition.keys(strategy.probe());
        int[] buildKeys = condition.keys(strategy.build());
        GpuNode probe =
                distributeProbe(given.get(strategy.probe()), probeKeys, strategy.broadcast());
        Distribution probed = probe.layout().distribution();
        GpuNode build =
                given.get(strategy.build())
                        .exchange(
                                strategy.broadcast()
                                        ? Distribution.BROADCAST
                                        : matching(probed, probeKeys, buildKeys));

        // Flink counts the left side's columns first, a step the probe side's.
        int leftWidth = join.getLeft().getRowType().getFieldCount();
        IntUnaryOperator toStep =
                column ->
                        (column < leftWidth ? column : column - leftWidth)
                                + ((column < leftWidth) == (strategy.probe() == 0)
                                        ? 0
                                        : probe.types().size());
        int[] output = Arrays.stream(columns).map(toStep).toArray();

        ExpressionCompiler compiler = conversion.compiler();
        RexNode rest = condition.rest();
        int[] read = rest == null ? new int[0] : Columns.readBy(List.of(rest));
        Condition check = rest == null ? null : compile(join, rest, read, compiler);
        JoinKind kind =
                condition.nullAware()
                        ? JoinKind.NULL_AWARE_ANTI
                        : strategy.kind(join.getJoinType());
        JoinPlan plan =
                new JoinPlan(
                        kind,
                        probe.types(),
                        build.types(),
                        probeKeys,
                        buildKeys,
                        condition.nullsEqual(),
                        check,
                        Arrays.stream(read).map(toStep).toArray(),
                        output,
                        ordered
                                ? PartnerOrder.of(join, strategy.build())
                                        .orElse(JoinOutputOrder.EARLIEST_PARTNER_FIRST)
                                : JoinOutputOrder.ANY);

        RelDataType rowType = Columns.select(join, columns);
        GpuNode.Label label =
                GpuNode.Label.like(condition.hasKeys() ? "GpuHashJoin" : "GpuNestedLoopJoin", join)
                        .only("joinType", "where")
                        .with("select", String.join(", ", rowType.getFieldNames()))
                        .with("build", strategy.build() == 0 ? "left" : "right")
                        .onHost(compiler.hostExpressions());
        return new GpuNode(
                join.getCluster(),
                ordered ? label.inFlinksOrder() : label,
                new StagePart.Join(
                        plan,
                        strategy.probe(),
                        strategy.broadcast(),
                        rest != null && !Totality.isTotal(rest)),
                strategy.probe() == 0 ? List.of(probe, build) : List.of(build, probe),
                rowType,
                Layout.unordered(distributionAfter(plan, probed).project(output)),
                conversion.rows(join));
    }

    private static Condition compile(
            BatchPhysicalJoinBase join,
            RexNode condition,
            int[] read,
            ExpressionCompiler compiler) {
        List<LogicalType> types =
                join.getInputs().stream().flatMap(side -> ColumnTypes.of(side).stream()).toList();
        return compiler.condition(
                Columns.renumber(condition, read),
                Arrays.stream(read).mapToObj(types::get).toList());
    }

    /**
     * The keys of a side that may have finer digits than they declare. Flink's hash join matches
     * them without those digits, and yet passes them on.
     */
    private static int[] fineKeys(BatchPhysicalJoinBase join, int side, Conversion conversion) {
        return join instanceof BatchPhysicalHashJoin
                ? Arrays.stream(JoinCondition.of(join).keys(side))
                        .filter(conversion.keptDigits(join, side)::get)
                        .distinct()
                        .toArray()
                : new int[0];
    }

    static GpuNode distributeProbe(GpuNode probe, int[] keys, boolean broadcast) {
        Distribution given = probe.layout().distribution();
        if (!broadcast && !given.groups(keys)) {
            return probe.exchange(keys.length == 0 ? Distribution.SINGLE : Distribution.hash(keys));
        }
        // Rows from Flink's operators must not wait on a build side that may need the same
        // producer.
        List<GpuNode> stage = probe.stageSoFar();
        boolean fedByRows = stage.get(stage.size() - 1).stagePart() instanceof StagePart.FromRows;
        boolean full =
                stage.stream().filter(node -> node.stagePart() instanceof StagePart.Join).count()
                        >= JoinStageOperator.MAX_JOINS;
        return fedByRows || full ? probe.exchange(given) : probe;
    }

    /** The distribution that brings each build row to the task that has its probe rows. */
    private static Distribution matching(Distribution probed, int[] probeKeys, int[] buildKeys) {
        return probed.hashedPositions(probeKeys)
                .map(
                        positions ->
                                Distribution.hash(
                                        Arrays.stream(positions)
                                                .map(position -> buildKeys[position])
                                                .toArray()))
                .orElse(Distribution.SINGLE);
    }

    /** Over the probe side's columns, then the build side's. NULL padding spoils a side's keys. */
    private static Distribution distributionAfter(JoinPlan plan, Distribution probed) {
        int probeWidth = plan.probeTypes().size();
        if (plan.kind().tracksBuildRows()) {
            // A build row without a partner lies where the keys that it was hashed on have put it.
            int[] buildKeys =
                    Arrays.stream(plan.buildKeys()).map(key -> probeWidth + key).toArray();
            Distribution built = matching(probed, plan.probeKeys(), buildKeys);
            return plan.kind().tracksProbeRows() ? built.project(new int[0]) : built;
        }
        if (plan.kind().tracksProbeRows()) {
            return probed;
        }
        Distribution both = probed;
        for (int i = 0; i < plan.probeKeys().length; i++) {
            both = both.withEqual(plan.probeKeys()[i], probeWidth + plan.buildKeys()[i]);
        }
        return both;
    }
}
