package io.flinkgpu.planner.stage;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.adapter.RowsToBatches;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.planner.rule.PlanSettings;
import io.flinkgpu.planner.workers.MixedCluster;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.stage.JoinStageOperator;
import io.flinkgpu.runtime.stage.StageOperator;
import io.flinkgpu.runtime.stage.StagePlan;
import io.flinkgpu.runtime.stage.StepLabel;
import io.flinkgpu.runtime.step.BlockCoalescer;
import io.flinkgpu.runtime.step.StepFactory;
import io.flinkgpu.runtime.step.TerminalFactory;
import io.flinkgpu.shuffle.block.Block;
import io.flinkgpu.shuffle.exchange.ExchangeReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.transformations.MultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;

/** Fuses a GPU node, and those before it back to the start of its stage, into one operator. */
final class StageBuilder {
    private final PlannerBase planner;

    /** In the order in which batches pass them. */
    private final List<GpuExecNode> nodes = new ArrayList<>();

    private final List<StagePlan.Link<Block>> links = new ArrayList<>();
    private final List<StepLabel> linkLabels = new ArrayList<>();
    private final List<Transformation<?>> buildSides = new ArrayList<>();

    /**
     * @param inheritsParallelism whether the input is chained, and not an exchange
     */
    private record Start<I>(
            Transformation<I> input, StepFactory<I> step, boolean inheritsParallelism) {}

    StageBuilder(GpuExecNode last, PlannerBase planner) {
        this.planner = planner;
        collect(last);
    }

    private void collect(GpuExecNode node) {
        if (node.stagePart() instanceof StagePart.Steps steps) {
            collect(node.input(0));
            steps.steps().forEach(step -> links.add(new StagePlan.Unary<>(step)));
        } else if (node.stagePart() instanceof StagePart.Join join) {
            GpuExecNode probe = node.input(join.probeInput());
            collect(probe);
            GpuExecNode build = node.input(1 - join.probeInput());
            links.add(
                    new StagePlan.Probe<>(
                            join.plan(),
                            new ExchangeReader(build.types()),
                            join.broadcast(),
                            PlanSettings.wantsRuntimeFilters(planner.getTableConfig())
                                    ? ScannedKeys.of(join.plan(), probe)
                                    : Map.of()));
            buildSides.add(build.translateToPlan(planner));
        }
        nodes.add(node);
        linkLabels.addAll(Collections.nCopies(links.size() - linkLabels.size(), label(node)));
    }

    private static StepLabel label(GpuExecNode node) {
        return new StepLabel(
                node.getId(),
                node.name(),
                node.getDescription(),
                !(node.stagePart() instanceof StagePart.FromRows
                        || node.stagePart() instanceof StagePart.FromValues));
    }

    <O> Transformation<O> endWith(
            GpuExecNode end, TerminalFactory<O> terminal, TypeInformation<O> outputType) {
        List<GpuExecNode> shown = new ArrayList<>(nodes);
        shown.removeIf(node -> node.stagePart() instanceof StagePart.Exchange);
        shown.add(end);
        String name = StageNames.of(shown);
        List<StepLabel> labels = new ArrayList<>(List.of(label(nodes.get(0))));
        labels.addAll(linkLabels);
        labels.add(label(end));
        Transformation<O> stage = operator(start(nodes.get(0)), name, labels, terminal, outputType);
        stage.setDescription(
                shown.stream()
                        .map(node -> "[" + node.getId() + "]:" + node.getDescription())
                        .collect(Collectors.joining("\n")));
        if (!isOnCpu()) {
            MixedCluster.of(planner.getTableConfig()).ifPresent(cluster -> cluster.needsGpu(stage));
        }
        if (nodes.get(0).isSingle()) {
            stage.setParallelism(1);
            stage.setMaxParallelism(1);
        }
        return stage;
    }

    private <I, O> Transformation<O> operator(
            Start<I> start,
            String name,
            List<StepLabel> labels,
            TerminalFactory<O> terminal,
            TypeInformation<O> outputType) {
        StagePlan<I, Block, O> plan =
                new StagePlan<>(
                        UUID.randomUUID(),
                        Instant.now(),
                        settings(),
                        start.step(),
                        List.copyOf(links),
                        terminal,
                        List.copyOf(labels));
        int parallelism =
                start.inheritsParallelism()
                        ? start.input().getParallelism()
                        : ExecutionConfig.PARALLELISM_DEFAULT;
        if (buildSides.isEmpty()) {
            return new OneInputTransformation<>(
                    start.input(),
                    name,
                    SimpleOperatorFactory.of(new StageOperator<>(plan)),
                    outputType,
                    parallelism,
                    false);
        }
        MultipleInputTransformation<O> stage =
                new MultipleInputTransformation<>(
                        name,
                        new JoinStageOperator.Factory<>(plan),
                        outputType,
                        parallelism,
                        false);
        buildSides.forEach(stage::addInput);
        return stage.addInput(start.input());
    }

    /** In a mixed cluster, rows become batches on the CPU worker that makes them. */
    private boolean isOnCpu() {
        TableConfig config = planner.getTableConfig();
        return buildSides.isEmpty()
                && (config.get(GpuOptions.PLACEMENT) == GpuOptions.Placement.JOINS_ONLY
                        || nodes.get(0).stagePart() instanceof StagePart.FromRows
                                && MixedCluster.of(config).isPresent());
    }

    private JobSettings settings() {
        JobSettings settings = JobSettings.of(planner.getTableConfig());
        return isOnCpu()
                ? new JobSettings(
                        GpuOptions.EngineChoice.HOST,
                        settings.batchBytes(),
                        settings.deviceLimit(),
                        settings.hostLimit())
                : settings;
    }

    private Start<?> start(GpuExecNode first) {
        StagePart part = first.stagePart();
        if (part instanceof StagePart.Scan scan) {
            ScanPlan plan = scan.plan();
            Transformation<ScanSplit> splits =
                    planner.getExecEnv()
                            .fromSource(
                                    plan.source(),
                                    WatermarkStrategy.noWatermarks(),
                                    StageNames.ofSplits(first),
                                    plan.splitType())
                            .getTransformation();
            return new Start<>(splits, plan.reader(), true);
        }
        if (part instanceof StagePart.FromValues literal) {
            ExecNode<?> values = literal.values().translateToExecNode();
            values.setInputEdges(List.of());
            return new Start<>(translate(values), new RowsToBatches.Factory(first.types()), true);
        }
        if (part instanceof StagePart.FromRows) {
            return new Start<>(
                    translate(first.getInputEdges().get(0).getSource()),
                    new RowsToBatches.Factory(first.types()),
                    true);
        }
        Transformation<Block> blocks =
                part instanceof StagePart.Union
                        ? new UnionTransformation<>(
                                first.getInputEdges().stream()
                                        .map(edge -> this.<Block>translate(edge.getSource()))
                                        .toList())
                        : translate(first);
        return new Start<>(
                blocks, new BlockCoalescer.Factory<>(new ExchangeReader(first.types())), false);
    }

    @SuppressWarnings("unchecked") // Exec nodes do not carry the type of their records.
    private <T> Transformation<T> translate(ExecNode<?> node) {
        return (Transformation<T>) node.translateToPlan(planner);
    }
}
