package io.flinkgpu.cli.script;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.benchmarks.session.EngineUse;
import io.flinkgpu.cli.report.StatementReport;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.WrittenRows;
import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.stage.StepMetric;
import io.flinkgpu.runtime.stage.StepReport;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableResultImpl;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.utils.print.PrintStyle;
import org.apache.flink.util.CloseableIterator;

/**
 * Prints a statement's result, how long it took and on which engine it ran. The time counts from
 * when this object is made.
 */
final class ResultPrinter {
    private static final String GPU_SINK = "GpuSink";

    private final PrintWriter out;
    private final int maxColumnWidth;
    private final long start = System.nanoTime();

    ResultPrinter(PrintWriter out, TableConfig config) {
        this.out = out;
        this.maxColumnWidth =
                config.getOptional(TableConfigOptions.DISPLAY_MAX_COLUMN_WIDTH)
                        .orElse(Integer.MAX_VALUE);
    }

    /** Waits for the job, if there is one, and says how long it took and what ran it. */
    Optional<StatementReport.Run> print(
            Operation operation, TableResultInternal result, Optional<PlanReport> plan)
            throws Exception {
        Optional<JobClient> job = result.getJobClient();
        if (job.isEmpty()) {
            if (result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT
                    && result instanceof TableResultImpl content) {
                content.getPrintStyle().print(result.collectInternal(), out);
                out.println();
            }
            return Optional.empty();
        }
        StatementReport.Run run;
        if (operation instanceof QueryOperation) {
            List<RowData> rows = new ArrayList<>();
            try (CloseableIterator<RowData> fetched = result.collectInternal()) {
                fetched.forEachRemaining(rows::add);
            }
            run = await(job.get(), rows.size());
            PrintStyle.tableauWithDataInferredColumnWidths(
                            result.getResolvedSchema(),
                            result.getRowDataToStringConverter(),
                            maxColumnWidth,
                            false,
                            false)
                    .print(rows.iterator(), out);
            out.printf("Ran in %s%n%n", footer(run));
        } else {
            run = await(job.get(), 0);
            String counted = written(job.get(), run, plan);
            // The rows of a legacy sink, which has 'connector.type', are not counted.
            String tables = String.join(", ", result.getResolvedSchema().getColumnNames());
            out.printf("Wrote %s in %s%n%n", counted.isEmpty() ? tables : counted, footer(run));
        }
        return Optional.of(run);
    }

    private StatementReport.Run await(JobClient job, long fetchedRows)
            throws ExecutionException, InterruptedException {
        Map<String, Object> accumulators =
                job.getJobExecutionResult().get().getAllAccumulatorResults();
        return new StatementReport.Run(
                job.getJobID(),
                (System.nanoTime() - start) / 1e9,
                fetchedRows,
                JobReport.of(accumulators),
                StepReport.of(accumulators));
    }

    /** Such as "12 rows to a and 1 row to b". */
    private static String written(JobClient job, StatementReport.Run run, Optional<PlanReport> plan)
            throws ExecutionException, InterruptedException {
        Map<String, Long> rows =
                WrittenRows.of(job.getJobExecutionResult().get().getAllAccumulatorResults());
        for (StepReport step : run.steps()) {
            if (step.label().name().equals(GPU_SINK)) {
                rows.merge(
                        requireNonNull(
                                plan.orElseThrow().node(step.label().node()).terms().get("table")),
                        step.count(StepMetric.ROWS),
                        Long::sum);
            }
        }
        return rows.entrySet().stream()
                .map(table -> Counts.rows(table.getValue()) + " to " + table.getKey())
                .collect(Collectors.joining(" and "));
    }

    private static String footer(StatementReport.Run run) {
        JobReport report = run.job();
        return String.format(
                Locale.ROOT,
                "%.2f s on %s%s",
                run.seconds(),
                EngineUse.of(report).description(),
                report.cudfTasks() > 0
                        ? "; hostEvaluatedRows is " + report.hostEvaluatedRows()
                        : "");
    }
}
