package io.flinkgpu.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.run.Outcome;
import io.flinkgpu.benchmarks.run.Timeline;
import io.flinkgpu.runtime.stage.StepLabel;
import io.flinkgpu.runtime.stage.StepMetric;
import io.flinkgpu.runtime.stage.StepReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class TimeProfileTest {
    private static final long SECOND = 1_000_000_000;

    @Test
    void splitsEachScanAndAddsUpEachPass() {
        TimeProfile profile = new TimeProfile();
        profile.add(1, "q1", scan(40));
        profile.add(2, "q1", scan(20));
        profile.add(2, "q2", scan(30));

        assertThat(profile.describe().lines())
                .containsSubsequence(
                        "      15.000 = read wait 1.000 + prepare 2.000 + copy 3.000 + decode 4.000 + other 5.000",
                        "Pass 1, all scans: 35.000 = read wait 1.000 + prepare 2.000 + copy 3.000 + decode 4.000 + other 25.000",
                        "Pass 2, all tasks: GpuScan 38.000, permit wait 10.000, read 2.000",
                        "Pass 2, all scans: 40.000 = read wait 2.000 + prepare 4.000 + copy 6.000 + decode 8.000 + other 20.000");
    }

    private static Outcome scan(int seconds) {
        Instant start = Instant.EPOCH;
        Instant end = start.plusSeconds(seconds);
        StepReport scan =
                new StepReport(
                        UUID.randomUUID(),
                        new StepLabel(1, "GpuScan", "", true),
                        1,
                        start,
                        start,
                        end,
                        Map.of(
                                StepMetric.TIME, seconds * SECOND,
                                StepMetric.PERMIT_WAIT, 5 * SECOND,
                                StepMetric.READ_WAIT, SECOND,
                                StepMetric.PREPARE, 2 * SECOND,
                                StepMetric.COPY, 3 * SECOND,
                                StepMetric.DECODE, 4 * SECOND));
        return new Outcome.Finished(
                seconds,
                new Answer(List.of(), List.of()),
                null,
                new Timeline(start, end, List.of(scan)),
                null);
    }
}
