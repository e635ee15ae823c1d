package io.flinkgpu.benchmarks.estimate;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.PlanReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.runtime.rest.messages.JobPlanInfo;

/**
 * A finished job of stock Flink, on a cluster in this JVM.
 *
 * @param seconds from the start of planning to the last row
 * @param cpuTime how far {@link #cpuClock} went on meanwhile
 * @param fetchedRows those that a query has sent to the client
 */
@Internal
public record StockRun(
        AccessExecutionGraph job, double seconds, Duration cpuTime, long fetchedRows) {
    /** Sending fewer rows to the client is a negligible part of a stage. */
    private static final long MANY_FETCHED_ROWS = 10_000;

    private record Chain(List<Operator> operators, List<StageTimes.Span> tasks) {
        double taskSeconds() {
            return tasks.stream().mapToDouble(StageTimes.Span::seconds).sum();
        }
    }

    /** The CPU time of this process so far. */
    public static Duration cpuClock() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    /**
     * Marks in each stage what would stay on the CPU.
     *
     * @param forecast the plugin's plan of the same statement, if it would make one
     */
    public JobProfile profile(Optional<Forecast> forecast) {
        List<Chain> chains = chains();
        List<Operator> ran = chains.stream().flatMap(chain -> chain.operators.stream()).toList();
        Optional<Forecast> onGpu =
                forecast.filter(known -> known.plan().count(PlanReport.Place.GPU) > 0);
        OperatorSet staying = new OperatorSet(onGpu.map(this::staying).orElse(ran), ran);
        OperatorSet converting =
                new OperatorSet(onGpu.map(StockRun::converting).orElse(List.of()), ran);

        StageTimes times =
                new StageTimes(chains.stream().flatMap(chain -> chain.tasks.stream()).toList());
        double taskSeconds = chains.stream().mapToDouble(Chain::taskSeconds).sum();
        double cpuSeconds = cpuTime.toNanos() / 1e9;
        return new JobProfile(
                seconds,
                taskSeconds > cpuSeconds ? 1 - cpuSeconds / taskSeconds : 0,
                onGpu.isPresent(),
                chains.stream()
                        .map(
                                chain ->
                                        new JobProfile.Stage(
                                                chain.operators.stream()
                                                        .map(Operator::name)
                                                        .toList(),
                                                chain.tasks.size(),
                                                times.seconds(chain.tasks),
                                                chain.taskSeconds(),
                                                chain.operators.stream()
                                                        .filter(staying::contains)
                                                        .map(Operator::name)
                                                        .toList(),
                                                chain.operators.stream()
                                                        .anyMatch(converting::contains)))
                        .toList());
    }

    private List<Chain> chains() {
        Map<String, JobPlanInfo.Plan.Node> plan =
                job.getPlan().getNodes().stream()
                        .collect(Collectors.toMap(JobPlanInfo.Plan.Node::getId, node -> node));
        List<Chain> chains = new ArrayList<>();
        for (AccessExecutionJobVertex stage : job.getVerticesTopologically()) {
            JobPlanInfo.Plan.Node node =
                    requireNonNull(plan.get(stage.getJobVertexId().toString()));
            boolean hasInputs = node.getInputs() != null && !node.getInputs().isEmpty();
            chains.add(
                    new Chain(
                            StageDescriptions.operators(node.getDescription(), hasInputs),
                            StageTimes.tasks(stage)));
        }
        return chains;
    }

    private List<Operator> staying(Forecast forecast) {
        return Stream.concat(
                        origins(
                                forecast,
                                node ->
                                        !node.reasons().isEmpty()
                                                || !forecast.of(node).hostDecoded().isEmpty()),
                        fetchedRows >= MANY_FETCHED_ROWS
                                ? Stream.of(Operator.SINK)
                                : Stream.empty())
                .toList();
    }

    private static List<Operator> converting(Forecast forecast) {
        return origins(forecast, node -> forecast.of(node).convertsFiles()).toList();
    }

    private static Stream<Operator> origins(Forecast forecast, Predicate<PlanReport.Node> wanted) {
        return forecast.plan().nodes().stream()
                .filter(wanted)
                .flatMap(node -> forecast.of(node).origin().stream())
                .map(Operator::new);
    }
}
