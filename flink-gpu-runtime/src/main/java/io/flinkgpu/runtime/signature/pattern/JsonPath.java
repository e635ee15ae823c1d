package io.flinkgpu.runtime.signature.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/**
 * A parsed SQL/JSON path that leads to one value in a document.
 *
 * @param lax whether a missing value is empty, and not an error
 */
@Internal
public record JsonPath(boolean lax, List<Step> steps) {
    /** How many objects and arrays may be open in a document that the kernels read. */
    public static final int MAX_DEPTH = 29;

    private static final Pattern MODE =
            Pattern.compile("(?:\\s*(strict|lax)\\s+)?\\$(.*)", Pattern.CASE_INSENSITIVE);
    private static final Pattern STEP =
            Pattern.compile(
                    "\\G(?:\\.([\\p{L}\\p{N}_-]+)|\\[(['\"])([\\p{L}\\p{N}_ .:@$#-]+)\\2]|\\[(\\d{1,8})])");

    /** One step down from a value. */
    public sealed interface Step {}

    /** Written {@code .name} or {@code ['name']}. */
    public record Member(String name) implements Step {}

    /** Written {@code [0]} for the first. */
    public record Element(int index) implements Step {}

    /** Empty for a path with anything else, such as a wildcard, a filter or a function. */
    public static Optional<JsonPath> parse(String path) {
        Matcher mode = MODE.matcher(path);
        if (!mode.matches()) {
            return Optional.empty();
        }
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(mode.group(2));
        int end = 0;
        while (step.find()) {
            end = step.end();
            steps.add(
                    step.group(4) != null
                            ? new Element(Integer.parseInt(step.group(4)))
                            : new Member(Objects.requireNonNullElse(step.group(1), step.group(3))));
        }
        return end == mode.group(2).length() && steps.size() <= MAX_DEPTH
                ? Optional.of(new JsonPath("lax".equalsIgnoreCase(mode.group(1)), steps))
                : Optional.empty();
    }
}
