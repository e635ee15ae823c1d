package io.flinkgpu.planner.node;

import io.flinkgpu.planner.stage.GpuExecNode;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.sort.SortStep;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalRel;
import org.apache.flink.table.types.logical.LogicalType;

/** A physical node that runs on an engine. What it does is its {@link StagePart}. */
@Internal
public final class GpuNode extends AbstractRelNode implements BatchPhysicalRel {
    /**
     * How a node shows in EXPLAIN.
     *
     * @param hostExpressions the expressions that have no kernel, each with its reason
     */
    public record Label(String name, Map<String, Object> terms, List<String> hostExpressions) {
        public static Label of(String name) {
            return new Label(name, Map.of(), List.of());
        }

        /** Describes a node as Flink describes the one that it replaces. */
        public static Label like(String name, RelNode replaced) {
            return new Label(name, ExplainTerms.of(replaced), List.of());
        }

        public Label with(String term, Object value) {
            Map<String, Object> all = new LinkedHashMap<>(terms);
            all.put(term, value);
            return new Label(name, all, hostExpressions);
        }

        /** Marks a node that gives its rows in the order of Flink's operator. */
        public Label inFlinksOrder() {
            return with("rowOrder", "kept");
        }

        /** Keeps the given terms only. */
        public Label only(String... kept) {
            Map<String, Object> some = new LinkedHashMap<>(terms);
            some.keySet().retainAll(List.of(kept));
            return new Label(name, some, hostExpressions);
        }

        public Label onHost(List<String> expressions) {
            return new Label(name, terms, List.copyOf(expressions));
        }
    }

    private final Label label;
    private final StagePart part;
    private final List<RelNode> inputs;
    private final Layout layout;
    private final double rows;

    public GpuNode(
            RelOptCluster cluster,
            Label label,
            StagePart part,
            List<? extends RelNode> inputs,
            RelDataType rowType,
            Layout layout,
            double rows) {
        super(cluster, cluster.traitSetOf(FlinkConventions.BATCH_PHYSICAL()));
        this.label = label;
        this.part = part;
        this.inputs = List.copyOf(inputs);
        this.rowType = rowType;
        this.layout = layout;
        this.rows = rows;
    }

    /** A node on top of this one that keeps its columns and rows. */
    public GpuNode then(Label next, StagePart nextPart, Layout nextLayout) {
        return new GpuNode(
                getCluster(), next, nextPart, List.of(this), getRowType(), nextLayout, rows);
    }

    /** This node's rows, sent through an exchange. */
    public GpuNode exchange(Distribution target) {
        String text = target.kind().name().toLowerCase(Locale.ROOT);
        if (target.kind() == Distribution.Kind.HASH) {
            text +=
                    Arrays.stream(target.columns())
                            .mapToObj(getRowType().getFieldNames()::get)
                            .toList();
        }
        boolean keepsOrder = layout.isSingle() && target.kind() == Distribution.Kind.SINGLE;
        return then(
                Label.of("GpuExchange").with("distribution", text),
                new StagePart.Exchange(target),
                keepsOrder ? layout : Layout.unordered(target));
    }

    /** This node's rows in one task. */
    public GpuNode single() {
        return layout.isSingle() ? this : exchange(Distribution.SINGLE);
    }

    /** This node, promising no order unless it runs in one task. */
    public GpuNode withoutOrderInTasks() {
        return layout.isSingle()
                ? this
                : new GpuNode(
                        getCluster(),
                        label,
                        part,
                        inputs,
                        getRowType(),
                        Layout.unordered(layout.distribution()),
                        rows);
    }

    /** This node's rows, those with equal keys in one task. */
    public GpuNode groupedBy(int[] keys) {
        if (keys.length == 0) {
            return single();
        }
        return layout.distribution().groups(keys) ? this : exchange(Distribution.hash(keys));
    }

    /** This node's rows in one task, in order. */
    public GpuNode sorted(List<SortKey> keys) {
        return single().sortedInEachTask(keys);
    }

    /** This node's rows where they are, in order. */
    public GpuNode sortedInEachTask(List<SortKey> keys) {
        if (layout.isSortedBy(keys)) {
            return this;
        }
        return then(
                sortLabel(keys),
                new StagePart.Steps(List.of(new SortStep.Factory(keys, 0, Long.MAX_VALUE))),
                new Layout(layout.distribution(), keys));
    }

    /** The label of a sort of this node's rows. */
    public Label sortLabel(List<SortKey> keys) {
        List<String> names = getRowType().getFieldNames();
        String text =
                keys.stream()
                        .map(key -> names.get(key.column()) + (key.ascending() ? " ASC" : " DESC"))
                        .collect(Collectors.joining(", "));
        return Label.of("GpuSort").with("orderBy", text);
    }

    /** The nodes of this node's stage, from this one back to the one that starts it. */
    public List<GpuNode> stageSoFar() {
        List<GpuNode> stage = new ArrayList<>(List.of(this));
        if (part instanceof StagePart.Steps) {
            stage.addAll(((GpuNode) getInput(0)).stageSoFar());
        } else if (part instanceof StagePart.Join join) {
            stage.addAll(((GpuNode) getInput(join.probeInput())).stageSoFar());
        }
        return stage;
    }

    public double rows() {
        return rows;
    }

    public Label label() {
        return label;
    }

    public StagePart stagePart() {
        return part;
    }

    public Layout layout() {
        return layout;
    }

    public List<LogicalType> types() {
        return FlinkTypeFactory.toLogicalRowType(getRowType()).getChildren();
    }

    @Override
    public List<RelNode> getInputs() {
        return inputs;
    }

    @Override
    public GpuNode copy(RelTraitSet traits, List<RelNode> newInputs) {
        return new GpuNode(getCluster(), label, part, newInputs, getRowType(), layout, rows);
    }

    @Override
    public String getRelTypeName() {
        return label.name();
    }

    @Override
    public String getRelDetailedDescription() {
        String terms =
                label.terms().entrySet().stream()
                        .map(term -> term.getKey() + "=[" + term.getValue() + "]")
                        .collect(Collectors.joining(", "));
        return terms.isEmpty() ? label.name() : label.name() + "(" + terms + ")";
    }

    @Override
    public double estimateRowCount(RelMetadataQuery metadata) {
        return Math.max(1, rows);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        for (int i = 0; i < inputs.size(); i++) {
            writer.input("input#" + i, inputs.get(i));
        }
        label.terms().forEach(writer::item);
        return writer;
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        return new GpuExecNode(
                part,
                layout.isSingle(),
                inputs.size(),
                FlinkTypeFactory.toLogicalRowType(getRowType()),
                label.name(),
                getRelDetailedDescription());
    }
}
