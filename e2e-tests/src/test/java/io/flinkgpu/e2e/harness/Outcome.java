package io.flinkgpu.e2e.harness;

import io.flinkgpu.runtime.stage.JobReport;
import io.flinkgpu.runtime.stage.StepReport;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** The rows of a query as text, one a line, and where its job ran. */
public record Outcome(List<String> rows, JobReport report, List<StepReport> steps) {
    public static Outcome of(TableResult result) throws Exception {
        List<String> rows = new ArrayList<>();
        try (CloseableIterator<Row> iterator = result.collect()) {
            iterator.forEachRemaining(row -> rows.add(line(row)));
            JobExecutionResult job =
                    result.getJobClient().orElseThrow().getJobExecutionResult().get();
            return new Outcome(
                    rows,
                    JobReport.of(job.getAllAccumulatorResults()),
                    StepReport.of(job.getAllAccumulatorResults()));
        }
    }

    public static String line(Row row) {
        return fields(row).collect(Collectors.joining(" | "));
    }

    public List<String> sortedRows() {
        return rows.stream().sorted().toList();
    }

    private static Stream<String> fields(Row row) {
        return IntStream.range(0, row.getArity()).mapToObj(i -> text(row.getField(i)));
    }

    private static String text(Object value) {
        if (value instanceof String string) {
            return "'"
                    + string.replaceAll("[\\\\']", "\\\\$0")
                            .replace("\n", "\\n")
                            .replace("\r", "\\r")
                    + "'";
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        if (value instanceof Row row) {
            return fields(row).collect(Collectors.joining(", ", "(", ")"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> text(entry.getKey()) + "=" + text(entry.getValue()))
                    .sorted()
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Outcome::text).toList().toString();
        }
        if (value != null && value.getClass().isArray()) {
            return IntStream.range(0, java.lang.reflect.Array.getLength(value))
                    .mapToObj(i -> text(java.lang.reflect.Array.get(value, i)))
                    .toList()
                    .toString();
        }
        return value == null ? "NULL" : value.toString();
    }
}
