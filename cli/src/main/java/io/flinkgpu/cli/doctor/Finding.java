package io.flinkgpu.cli.doctor;

import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * The result of one of the doctor's checks: what it found and, for a warning or a failure, how to
 * mend it.
 */
@Internal
public record Finding(Level level, String subject, String fact, String remedy) {
    private static final String MARK = "[finding]\t";

    /** A warning costs speed; a failure keeps jobs, or the plugin, from running. */
    public enum Level {
        OK,
        WARN,
        FAIL
    }

    static Finding ok(String subject, String fact) {
        return new Finding(Level.OK, subject, fact, "");
    }

    static Finding warn(String subject, String fact, String remedy) {
        return new Finding(Level.WARN, subject, fact, remedy);
    }

    static Finding fail(String subject, String fact, String remedy) {
        return new Finding(Level.FAIL, subject, fact, remedy);
    }

    /** One line, for another process. */
    String encode() {
        return MARK
                + Stream.of(level.name(), subject, fact, remedy)
                        .map(text -> text.replaceAll("\\s+", " "))
                        .collect(Collectors.joining("\t"));
    }

    static Optional<Finding> decode(String line) {
        if (!line.startsWith(MARK)) {
            return Optional.empty();
        }
        String[] parts = line.substring(MARK.length()).split("\t", -1);
        return Optional.of(new Finding(Level.valueOf(parts[0]), parts[1], parts[2], parts[3]));
    }

    /** For the user. */
    public String describe() {
        String first = "%-5s %-14s %s".formatted(level == Level.OK ? "ok" : level, subject, fact);
        return remedy.isEmpty() ? first : "%s%n%20s -> %s".formatted(first, "", remedy);
    }
}
