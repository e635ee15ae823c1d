package io.flinkgpu.planner.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a stage's operator for Flink's web UI and metrics. */
final class StageNames {
    /** Flink cuts a longer name in its metrics, and logs a warning for each task. */
    private static final int MAX_LENGTH = 80;

    private static final int MAX_TABLE_LENGTH = 24;
    private static final Pattern TABLE = Pattern.compile("\\(table=\\[(?:[^\\]]*\\.)?([^\\].]+)]");

    private StageNames() {}

    /**
     * Such as {@code Gpu[9] Scan(orders) > Calc > HashJoin*2 > Exchange}, with the last node's id.
     */
    static String of(List<JobNode> nodes) {
        List<String> names =
                nodes.stream()
                        .map(
                                node ->
                                        node.label().name().replaceFirst("^Gpu(?!To)", "")
                                                + table(node))
                        .toList();
        List<String> steps = new ArrayList<>();
        for (int first = 0, end = 1; first < names.size(); first = end++) {
            while (end < names.size() && names.get(end).equals(names.get(first))) {
                end++;
            }
            steps.add(names.get(first) + (end - first > 1 ? "*" + (end - first) : ""));
        }
        String prefix = "Gpu[" + nodes.get(nodes.size() - 1).getId() + "] ";
        if (prefix.length() + String.join(" > ", steps).length() > MAX_LENGTH) {
            steps.set(1, "(more)");
            while (steps.size() > 3
                    && prefix.length() + String.join(" > ", steps).length() > MAX_LENGTH) {
                steps.remove(2);
            }
        }
        return prefix + String.join(" > ", steps);
    }

    /** The name of the source that hands out a scan's splits. */
    static String ofSplits(JobNode scan) {
        return "Splits" + table(scan) + "[" + scan.getId() + "]";
    }

    private static String table(JobNode node) {
        Matcher table = TABLE.matcher(node.label().text());
        return table.find()
                ? "("
                        + table.group(1)
                                .substring(0, Math.min(table.group(1).length(), MAX_TABLE_LENGTH))
                        + ")"
                : "";
    }
}
