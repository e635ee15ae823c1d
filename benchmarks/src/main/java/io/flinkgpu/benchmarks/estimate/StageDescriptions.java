package io.flinkgpu.benchmarks.estimate;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/**
 * Reads the operators of a stage from the tree that Flink's web page shows for it. What a connector
 * adds under its own names counts as the scan if it starts the job, and else as the sink.
 */
final class StageDescriptions {
    /** A line break in a literal has no branch after it. */
    private static final String BRANCH = "[ :]*[:+]- ";

    /** The members of a MultipleInput are separated by an escaped backslash and an n. */
    private static final String MEMBER_BREAK = "&#92;n";

    private static final Pattern NODE = Pattern.compile("(?s)\\[\\d+]:(?<node>\\w+\\(.*)");
    private static final Pattern MULTIPLE_INPUT =
            Pattern.compile(
                    "(?s)\\[\\d+]:MultipleInput\\(.*?members=\\["
                            + MEMBER_BREAK
                            + "(?<members>.*)"
                            + MEMBER_BREAK
                            + "]\\)(?<sources>.*)");
    private static final Pattern INPUT = Pattern.compile("(?s)\\[#\\d+] (?<node>.*)");

    private StageDescriptions() {}

    static List<Operator> operators(String html, boolean hasInputs) {
        List<Operator> operators = new ArrayList<>();
        for (String line : html.replaceFirst("<br/>$", "").split("<br/>" + BRANCH)) {
            Matcher multiple = MULTIPLE_INPUT.matcher(line);
            Matcher node = NODE.matcher(line);
            if (multiple.matches()) {
                operators.addAll(members(multiple));
            } else if (node.matches()) {
                operators.add(operator(node.group("node")));
            } else if (operators.isEmpty() && !hasInputs) {
                operators.add(Operator.SCAN);
            } else if (operators.stream().noneMatch(Operator::isSink)) {
                operators.add(Operator.SINK);
            }
        }
        return operators;
    }

    /**
     * Inputs first. An input belongs to another stage, unless it is a scan and scans are chained.
     */
    private static List<Operator> members(Matcher multiple) {
        boolean chainsScans = !multiple.group("sources").isBlank();
        List<Operator> members = new ArrayList<>();
        for (String line : multiple.group("members").split(MEMBER_BREAK + BRANCH)) {
            Matcher input = INPUT.matcher(line);
            Operator member = operator(input.matches() ? input.group("node") : line);
            if (!input.matches() || chainsScans && member.name().equals(Operator.SCAN.name())) {
                members.add(0, member);
            }
        }
        return members;
    }

    private static Operator operator(String html) {
        return new Operator(StringEscapeUtils.unescapeHtml4(html.replace("<br/>", "\n")));
    }
}
