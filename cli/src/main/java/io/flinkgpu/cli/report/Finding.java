package io.flinkgpu.cli.report;

import io.flinkgpu.hook.Reason;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One entry of a summary.
 *
 * @param lines where the statements start that it concerns, in order
 * @param subjects the operators, the files or the functions that it is about
 * @param volume the data that it affects, if that is of interest
 */
record Finding(List<Integer> lines, List<String> subjects, Reason reason, Optional<Volume> volume) {
    private static final int MOST_LINES = 4;

    /** All but the volume and the remedy, as a sentence. */
    String describe() {
        String some =
                lines.stream()
                        .limit(MOST_LINES)
                        .map(String::valueOf)
                        .collect(Collectors.joining(", "));
        String text =
                (lines.size() == 1 ? "Line " : "Lines ")
                        + some
                        + (lines.size() > MOST_LINES
                                ? " and " + (lines.size() - MOST_LINES) + " more"
                                : "")
                        + (subjects.isEmpty() ? "" : " (" + String.join(", ", subjects) + ")")
                        + ": "
                        + reason.cause()
                        + (reason.figures().isEmpty() ? "" : ": " + reason.figures());
        return text.endsWith(".") ? text : text + ".";
    }

    Optional<String> advice() {
        return Optional.of(reason.remedy())
                .filter(remedy -> !remedy.isEmpty())
                .map(remedy -> "Remedy: " + remedy + ".");
    }
}
