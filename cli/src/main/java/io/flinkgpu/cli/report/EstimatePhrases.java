package io.flinkgpu.cli.report;

import io.flinkgpu.benchmarks.estimate.Estimate;
import io.flinkgpu.benchmarks.estimate.JobProfile;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Puts the times of {@code sql --assess} into the words that the text and the page share. */
final class EstimatePhrases {
    static final List<String> COLUMNS = List.of("stock Flink", "with a GPU", "gain");
    static final List<String> STAGE_COLUMNS =
            List.of("time", "tasks", "stage on stock Flink", "would stay on the CPU");

    private EstimatePhrases() {}

    /** One for each of {@link #COLUMNS}. */
    static List<String> cells(Estimate estimate) {
        return List.of(
                seconds(estimate.stock()),
                estimate.staysTheSame() ? "the same" : range(estimate),
                gain(estimate));
    }

    static String sentence(Estimate estimate) {
        String stock = seconds(estimate.stock()) + " on stock Flink, and ";
        if (estimate.staysTheSame()) {
            return stock + "the same with a GPU.";
        }
        return stock
                + "an estimated "
                + range(estimate)
                + " with a GPU: "
                + (estimate.promisesGain()
                        ? gain(estimate) + " as fast."
                        : estimate.low() < estimate.stock() ? "a gain is not sure." : "no gain.");
    }

    /** Each has one cell for each of {@link #STAGE_COLUMNS}. */
    static List<List<String>> stages(JobProfile job) {
        return Stream.concat(
                        job.stages().stream()
                                .map(
                                        stage ->
                                                List.of(
                                                        seconds(stage.seconds()),
                                                        String.valueOf(stage.tasks()),
                                                        String.join(", ", stage.operators()),
                                                        stage.staying().equals(stage.operators())
                                                                ? "all"
                                                                : stage.staying().isEmpty()
                                                                        ? "nothing"
                                                                        : String.join(
                                                                                ", ",
                                                                                stage.staying()))),
                        Stream.of(
                                List.of(
                                        seconds(job.secondsOutsideStages()),
                                        "",
                                        "planning, scheduling and the result",
                                        "all")))
                .toList();
    }

    private static String range(Estimate estimate) {
        return down(estimate.low()) + " to " + up(estimate.high()) + " s";
    }

    private static String gain(Estimate estimate) {
        if (estimate.promisesGain()) {
            return down(estimate.stock() / estimate.high())
                    + "x to "
                    + up(estimate.stock() / estimate.low())
                    + "x";
        }
        return estimate.low() < estimate.stock() ? "not sure" : "none";
    }

    private static String seconds(double seconds) {
        return String.format(Locale.ROOT, "%.2f s", seconds);
    }

    private static String down(double value) {
        return twoDigits(value, RoundingMode.FLOOR);
    }

    private static String up(double value) {
        return twoDigits(value, RoundingMode.CEILING);
    }

    /** More digits would claim more than the model knows. */
    private static String twoDigits(double value, RoundingMode mode) {
        return BigDecimal.valueOf(value).round(new MathContext(2, mode)).toPlainString();
    }
}
