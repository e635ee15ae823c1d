package io.flinkgpu.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.cli.script.Script;
import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.PlanReport;
import io.flinkgpu.hook.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TextSummaryTest {
    private final Random random = new Random(7);

    @Test
    void anySummaryFitsOneScreenAndKeepsTheLargestFallback() {
        for (int round = 0; round < 200; round++) {
            int count = 1 + random.nextInt(round + 1);
            List<StatementReport> reports =
                    IntStream.rangeClosed(1, count)
                            .mapToObj(line -> statement(line, line == count))
                            .toList();

            String text = TextSummary.of(words(), new ScriptSummary(reports, List.of()));

            assertThat(text.lines())
                    .as(text)
                    .hasSizeLessThanOrEqualTo(TextSummary.HEIGHT)
                    .allMatch(line -> line.codePoints().count() <= TextSummary.WIDTH);
            assertThat(text).contains("1.0 TiB  Line " + count + " (Sort): the largest.");
        }
    }

    private StatementReport statement(int line, boolean isLargest) {
        Script.Statement statement = new Script.Statement(words(), line, 1);
        if (!isLargest && random.nextInt(5) == 0) {
            return StatementReport.withoutPlan(statement, StatementReport.Verdict.FAILED, words());
        }
        PlanReport plan =
                new PlanReport(
                        List.of(
                                new PlanReport.Node(
                                        1,
                                        "Sort",
                                        PlanReport.Place.FLINK,
                                        Map.of(),
                                        List.of(isLargest ? Reason.of("the largest") : reason()),
                                        List.of())),
                        List.of(1));
        Forecast.Node node =
                new Forecast.Node(
                        1,
                        isLargest ? 0x1p40 : random.nextInt(1 << 20),
                        Forecast.Basis.DATA,
                        Optional.of(words()),
                        List.of(new Forecast.Decline("CAST", words())),
                        List.of(
                                new Forecast.Files(
                                        reason(), 2, random.nextInt(1 << 20), words(), false)),
                        Optional.empty(),
                        false);
        return StatementReport.explained(
                statement, new Forecast(plan, Map.of(1, node), List.of(reason())));
    }

    private Reason reason() {
        return Reason.of(words(), words());
    }

    private String words() {
        List<String> pieces = List.of("word ", "\n", "\uD83D\uDE00", "%s", "x".repeat(150), "\t");
        return "a"
                + random.ints(random.nextInt(40), 0, pieces.size())
                        .mapToObj(pieces::get)
                        .collect(Collectors.joining());
    }
}
