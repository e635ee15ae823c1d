package io.flinkgpu.runtime.signature.pattern;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;

/**
 * A parsed date-time pattern that kernels can format and parse. It has only numeric fields and
 * plain text, as {@code yyyy-MM-dd HH:00:00} does.
 */
@Internal
public record TimeFormat(List<Part> parts) {
    private static final Pattern PART =
            Pattern.compile(
                    "(yyyy|yy|MM?|dd?|HH?|mm?|ss?|S{1,9})(?!(?<=y)y|(?<=M)M|(?<=d)d|(?<=H)H|(?<=m)m|(?<=s)s|(?<=S)S)|'([TZ])'(?!')|([-/:., _0-9\\x80-\\x{D7FF}])");
    private static final Pattern FIXED_FIELDS = Pattern.compile("yyyyMMdd(HH(mm(ss(S{1,9})?)?)?)?");
    private static final String LETTERS = "yMdHmsS";

    /** A run of one pattern letter, or text that stands for itself. */
    public record Part(String text, boolean isField) {
        public char letter() {
            return text.charAt(0);
        }

        public int width() {
            return text.length();
        }
    }

    /** Empty if the pattern has anything else, such as a month's name or a zone. */
    public static Optional<TimeFormat> of(String pattern) {
        List<Part> parts = new ArrayList<>();
        Matcher next = PART.matcher(pattern);
        for (int at = 0; at < pattern.length(); at = next.end()) {
            if (!next.region(at, pattern.length()).lookingAt()) {
                return Optional.empty();
            }
            parts.add(
                    new Part(
                            next.group(2) == null ? next.group() : next.group(2),
                            next.group(1) != null));
        }
        return parts.stream().anyMatch(Part::isField)
                ? Optional.of(new TimeFormat(parts))
                : Optional.empty();
    }

    /**
     * Whether it has a whole date and leading fields of the time, each once and of fixed width, and
     * only separators between them.
     */
    public boolean canParse() {
        String fields =
                parts.stream()
                        .filter(Part::isField)
                        .sorted(Comparator.comparingInt(part -> LETTERS.indexOf(part.letter())))
                        .map(Part::text)
                        .collect(Collectors.joining());
        return FIXED_FIELDS.matcher(fields).matches()
                && parts.stream()
                        .allMatch(
                                part ->
                                        part.letter() < Byte.MAX_VALUE
                                                && !Character.isDigit(part.letter()))
                && parts.stream().filter(Part::isField).count()
                        == fields.chars().distinct().count();
    }

    /** There, {@code S} counts milliseconds instead of giving a fraction. */
    public boolean suitsSimpleDateFormat() {
        return parts.stream().noneMatch(part -> part.letter() == 'S' && part.width() != 3);
    }
}
