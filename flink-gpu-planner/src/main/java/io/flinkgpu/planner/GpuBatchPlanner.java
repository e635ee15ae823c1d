package io.flinkgpu.planner;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.table.api.config.OptimizerConfigOptions.TABLE_OPTIMIZER_ADAPTIVE_SKEWED_JOIN_OPTIMIZATION_STRATEGY;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.compat.client.JobResultPolling;
import io.flinkgpu.hook.LogicalQuery;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.ScriptPreview;
import io.flinkgpu.hook.WrittenRows;
import io.flinkgpu.planner.adapter.MixedGraphs;
import io.flinkgpu.planner.adapter.MixedPlan;
import io.flinkgpu.planner.adapter.PlannerPreview;
import io.flinkgpu.planner.analysis.PlanChoice;
import io.flinkgpu.planner.count.CountingExecNode;
import io.flinkgpu.planner.logical.CalciteQuery;
import io.flinkgpu.planner.ordering.JoinOrdering;
import io.flinkgpu.planner.physical.PhysicalPlan;
import io.flinkgpu.planner.physical.PlanSettings;
import io.flinkgpu.planner.physical.Planning;
import io.flinkgpu.planner.preview.StandIns;
import io.flinkgpu.planner.result.PromptResults;
import io.flinkgpu.planner.rule.PartitionPruningRemoval;
import io.flinkgpu.planner.rule.Rules;
import io.flinkgpu.planner.statistics.Estimates;
import io.flinkgpu.planner.workers.MixedCluster;
import io.flinkgpu.planner.workers.SlotRequests;
import io.flinkgpu.planner.workers.WorkerOffers;
import io.flinkgpu.runtime.CudfPreloader;
import io.flinkgpu.shuffle.exchange.SkewedJoins;
import java.util.List;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.ExplainFormat;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.config.OptimizerConfigOptions.AdaptiveSkewedJoinOptimizationStrategy;
import org.apache.flink.table.delegation.InternalPlan;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.operations.CollectModifyOperation;
import org.apache.flink.table.operations.ExternalModifyOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.delegation.BatchPlanner;
import org.apache.flink.table.planner.delegation.DefaultExecutor;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeGraph;
import org.apache.flink.table.planner.plan.nodes.exec.processor.AdaptiveJoinProcessor;
import org.apache.flink.table.planner.plan.nodes.exec.processor.ExecNodeGraphProcessor;
import org.apache.flink.table.planner.plan.nodes.exec.processor.ProcessorContext;
import org.apache.flink.table.planner.plan.optimize.Optimizer;
import org.apache.flink.table.planner.plan.optimize.program.BatchOptimizeContext;
import org.apache.flink.table.planner.plan.optimize.program.FlinkBatchProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.utils.DummyStreamExecutionEnvironment;
import org.apache.flink.table.planner.utils.JavaScalaConversionUtil;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;

/** Flink's batch planner, with join ordering before its optimizer and the GPU rewrite after it. */
@Internal
public final class GpuBatchPlanner extends BatchPlanner
        implements PlanReport.Source, LogicalQuery.Source, WrittenRows.Source {
    private static final String JSON_SECTION =
            System.lineSeparator() + "== Physical Execution Plan ==";

    /** A compiled plan has to stay loadable by stock Flink. */
    private final ThreadLocal<Boolean> compiling = ThreadLocal.withInitial(() -> false);

    /** Set only while a statement is explained. A SQL gateway plans on several threads. */
    private final ThreadLocal<StringBuilder> explanation = new ThreadLocal<>();

    /** The plan that is being translated, if there is an observer or a preview. */
    private final ThreadLocal<MixedPlan> unreported = new ThreadLocal<>();

    /** Set only while a preview plans a statement. */
    private final ThreadLocal<PlannerPreview> previewing = new ThreadLocal<>();

    private volatile @Nullable Consumer<PlanReport> observer;
    private volatile boolean countsWrittenRows;

    public GpuBatchPlanner(PlannerFactory.Context context) {
        super(
                context.getExecutor(),
                context.getTableConfig(),
                context.getModuleManager(),
                context.getFunctionCatalog(),
                context.getCatalogManager(),
                context.getClassLoader());
    }

    @Override
    public void observe(Consumer<PlanReport> newObserver) {
        observer = newObserver;
    }

    @Override
    public ScriptPreview newPreview() {
        return new PlannerPreview(previewing);
    }

    @Override
    public LogicalQuery inspect(QueryOperation query) {
        return CalciteQuery.of(query);
    }

    @Override
    public void countWrittenRows() {
        countsWrittenRows = true;
    }

    @Override
    public Optimizer getOptimizer() {
        Optimizer stock = super.getOptimizer();
        if (compiling.get() || !getTableConfig().get(GpuOptions.ENABLED)) {
            return stock;
        }
        return roots -> {
            PlannerPreview preview = previewing.get();
            PlanSettings settings =
                    PlanSettings.of(
                            getTableConfig(),
                            getFlinkContext().getClassLoader(),
                            functionCatalog(),
                            Rules.names(),
                            this::stockPlanner,
                            preview == null ? new StandIns() : preview.standIns(),
                            JoinOrdering.isOpenAfterOptimizing(
                                    JavaScalaConversionUtil.toJava(roots), getTableConfig()));
            PhysicalPlan physical =
                    new PlanChoice(settings)
                            .choose(
                                    optimize(stock, roots, program -> improve(program, settings)),
                                    () ->
                                            preview == null
                                                    ? JavaScalaConversionUtil.toJava(
                                                            stock.optimize(roots))
                                                    : optimize(stock, roots, program -> {}));
            return JavaScalaConversionUtil.toScala(rewrite(physical, settings));
        };
    }

    private List<RelNode> optimize(
            Optimizer stock,
            Seq<RelNode> roots,
            Consumer<FlinkChainedProgram<BatchOptimizeContext>> changes) {
        TableConfig config = getTableConfig();
        PlannerConfig usersConfig = config.getPlannerConfig();
        CalciteConfig calcite = TableConfigUtils.getCalciteConfig(config);
        if (calcite.getBatchProgram().isDefined()) {
            return JavaScalaConversionUtil.toJava(stock.optimize(roots));
        }
        FlinkChainedProgram<BatchOptimizeContext> program = FlinkBatchProgram.buildProgram(config);
        PlannerPreview preview = previewing.get();
        if (preview != null) {
            preview.scans().install(program);
        }
        changes.accept(program);
        config.setPlannerConfig(
                CalciteConfig.createBuilder(calcite).replaceBatchProgram(program).build());
        try {
            return JavaScalaConversionUtil.toJava(stock.optimize(roots));
        } finally {
            config.setPlannerConfig(usersConfig);
        }
    }

    private void improve(FlinkChainedProgram<BatchOptimizeContext> program, PlanSettings settings) {
        JoinOrdering.install(program, getTableConfig());
        program.addBefore(
                FlinkBatchProgram.RUNTIME_FILTER(),
                "gpu_partition_pruning_removal",
                (root, context) ->
                        PartitionPruningRemoval.apply(
                                root, new Planning(settings, new Estimates())));
    }

    private PlannerBase stockPlanner() {
        return new BatchPlanner(
                new DefaultExecutor(new DummyStreamExecutionEnvironment(getExecEnv())),
                getTableConfig(),
                getFlinkContext().getModuleManager(),
                functionCatalog(),
                catalogManager(),
                getFlinkContext().getClassLoader());
    }

    private List<RelNode> rewrite(PhysicalPlan physical, PlanSettings settings) {
        PlannerPreview preview = previewing.get();
        if (preview != null) {
            preview.optimized(physical.roots());
        }
        MixedPlan plan = MixedPlan.of(physical, settings);
        StringBuilder section = explanation.get();
        if (section != null) {
            section.append(plan.explain());
        } else if (preview == null && plan.usesGpu()) {
            CudfPreloader.expectJob(getTableConfig().get(GpuOptions.ENGINE));
        }
        if (observer != null || preview != null) {
            unreported.set(plan);
        }
        return plan.roots();
    }

    @Override
    public ExecNodeGraph applyProcessors(ExecNodeGraph graph) {
        report(graph);
        boolean mixed = MixedCluster.of(getTableConfig()).isPresent();
        // An adaptive join may break a chain at run time, and leave a task without its request.
        List<ExecNodeGraphProcessor> processors =
                JavaScalaConversionUtil.toJava(getExecNodeGraphProcessors()).stream()
                        .filter(processor -> !(mixed && processor instanceof AdaptiveJoinProcessor))
                        .toList();
        return MixedGraphs.process(graph, processors, new ProcessorContext(this));
    }

    private void report(ExecNodeGraph graph) {
        MixedPlan plan = unreported.get();
        unreported.remove();
        PlannerPreview preview = previewing.get();
        if (plan != null && preview != null) {
            preview.finish(plan, graph);
        } else if (plan != null) {
            requireNonNull(observer).accept(plan.report(graph));
        }
    }

    @Override
    public List<Transformation<?>> translateToPlan(ExecNodeGraph graph) {
        if (countsWrittenRows && explanation.get() == null) {
            CountingExecNode.insertInto(graph);
        }
        return MixedCluster.of(getTableConfig())
                .map(cluster -> SlotRequests.translate(graph, this, cluster))
                .orElseGet(() -> super.translateToPlan(graph));
    }

    private void checkWorkers(
            List<ModifyOperation> operations, List<Transformation<?>> translated) {
        if (operations.stream().anyMatch(ExternalModifyOperation.class::isInstance)) {
            throw new TableException(
                    "A table cannot become a DataStream while '"
                            + GpuOptions.MIXED_GPU_SHARE.key()
                            + "' is set, since Flink then wants a request from every operator.");
        }
        Configuration config = Configuration.fromMap(getExecEnv().getConfiguration().toMap());
        config.addAll(getTableConfig().getConfiguration());
        WorkerOffers.check(translated, config);
    }

    @Override
    public List<Transformation<?>> translate(List<ModifyOperation> operations) {
        List<Transformation<?>> translated = super.translate(operations);
        if (MixedCluster.of(getTableConfig()).isPresent()) {
            checkWorkers(operations, translated);
        }
        if (getTableConfig().get(TABLE_OPTIMIZER_ADAPTIVE_SKEWED_JOIN_OPTIMIZATION_STRATEGY)
                != AdaptiveSkewedJoinOptimizationStrategy.NONE) {
            SkewedJoins.register(translated, getTableConfig().getConfiguration());
        }
        if (getTableConfig().get(GpuOptions.ENABLED)) {
            JobResultPolling.install(getExecEnv());
        }
        if (getTableConfig().get(GpuOptions.ENABLED)
                && operations.size() == 1
                && operations.get(0) instanceof CollectModifyOperation query) {
            query.setSelectResultProvider(
                    new PromptResults(query.getSelectResultProvider(), translated.get(0).getUid()));
        }
        return translated;
    }

    @Override
    public InternalPlan compilePlan(List<ModifyOperation> operations) {
        compiling.set(true);
        try {
            return super.compilePlan(operations);
        } finally {
            compiling.remove();
        }
    }

    @Override
    public String explain(
            List<Operation> operations, ExplainFormat format, Seq<ExplainDetail> details) {
        StringBuilder section = new StringBuilder();
        explanation.set(section);
        try {
            StringBuilder text = new StringBuilder(super.explain(operations, format, details));
            // Tools read the JSON plan up to the end of the text, so it stays last.
            int json = text.lastIndexOf(JSON_SECTION);
            return text.insert(json < 0 ? text.length() : json, section).toString();
        } finally {
            explanation.remove();
        }
    }
}
