package io.flinkgpu.runtime.signature.pattern;

import java.util.BitSet;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.Preconditions;

/**
 * Parses a Java regular expression and writes it with a few constructs that mean the same in cuDF:
 * classes are spelled out, since cuDF's shorthands follow Unicode, and so are counted repetitions.
 */
final class RegexTranslator {
    private static final int MAX_LENGTH = 4000;
    private static final int MAX_DEPTH = 50;
    private static final int UNBOUNDED = -1;
    private static final Pattern FLAGS = Pattern.compile("\\(\\?([is]+)\\)");
    private static final Pattern COUNT = Pattern.compile("\\{(\\d{1,3})(,(\\d{1,3})?)?}");
    private static final String NOT_A_LINE_BREAK = "[^\n\r\u0085\u2028-\u2029]";

    private enum Capture {
        NONE,
        ALWAYS,
        SOMETIMES
    }

    private record Piece(String text, boolean matchesEmpty, Capture capture) {
        Piece {
            require(text.length() <= MAX_LENGTH);
        }

        Piece optional() {
            return new Piece(
                    text, matchesEmpty, capture == Capture.NONE ? capture : Capture.SOMETIMES);
        }

        Capture captureWith(Piece other) {
            return capture == Capture.NONE ? other.capture : capture;
        }
    }

    private final String source;
    private final int wanted;
    private int at;
    private int groups;
    private int depth;
    private boolean ignoresCase;
    private boolean dotMatchesAll;
    private boolean hasLineEnd;
    private boolean hasWordBoundary;
    private boolean groupMatchesEmpty;

    private boolean isAmbiguous;
    private boolean hasRepetition;

    private RegexTranslator(String source, int wanted) {
        this.source = source;
        this.wanted = wanted;
    }

    static Optional<Regex> translate(String java, int group) {
        try {
            require(group <= Pattern.compile(java).matcher("").groupCount());
            return Optional.of(new RegexTranslator(java, group).whole());
        } catch (IllegalArgumentException outsideTheSubset) {
            return Optional.empty();
        }
    }

    private static void require(boolean condition) {
        Preconditions.checkArgument(condition);
    }

    private Regex whole() {
        Matcher flags = FLAGS.matcher(source);
        if (flags.lookingAt()) {
            ignoresCase = flags.group(1).contains("i");
            dotMatchesAll = flags.group(1).contains("s");
            at = flags.end();
        }
        Piece all = alternatives();
        boolean optional = all.capture() == Capture.SOMETIMES;
        require(at == source.length() && !(optional && groupMatchesEmpty));
        return new Regex(
                wanted == 0 ? "(" + all.text() + ")" : all.text(),
                all.matchesEmpty(),
                hasLineEnd,
                hasWordBoundary,
                optional,
                isAmbiguous);
    }

    private boolean skip(String expected) {
        boolean found = source.startsWith(expected, at);
        at += found ? expected.length() : 0;
        return found;
    }

    private Piece alternatives() {
        Piece result = sequence();
        while (skip("|")) {
            isAmbiguous = true;
            Piece next = sequence();
            result =
                    new Piece(
                                    result.text() + "|" + next.text(),
                                    result.matchesEmpty() || next.matchesEmpty(),
                                    result.captureWith(next))
                            .optional();
        }
        return result;
    }

    private Piece sequence() {
        Piece result = new Piece("", true, Capture.NONE);
        while (at < source.length() && "|)".indexOf(source.charAt(at)) < 0) {
            Piece next = repeated(atom());
            result =
                    new Piece(
                            result.text() + next.text(),
                            result.matchesEmpty() && next.matchesEmpty(),
                            result.captureWith(next));
        }
        require(!result.text().isEmpty());
        return result;
    }

    private Piece repeated(Piece atom) {
        Matcher count = COUNT.matcher(source).region(at, source.length());
        if (count.lookingAt()) {
            at = count.end();
            int least = Integer.parseInt(count.group(1));
            return repeat(
                    atom,
                    least,
                    count.group(2) == null
                            ? least
                            : count.group(3) == null
                                    ? UNBOUNDED
                                    : Integer.parseInt(count.group(3)));
        }
        if (skip("*")) {
            return repeat(atom, 0, UNBOUNDED);
        }
        if (skip("+")) {
            return repeat(atom, 1, UNBOUNDED);
        }
        return skip("?") ? repeat(atom, 0, 1) : atom;
    }

    /** cuDF never ends a loop over something that may be empty. */
    private Piece repeat(Piece atom, int least, int most) {
        require(!atom.matchesEmpty() && most != 0 && (atom.capture() == Capture.NONE || most == 1));
        String lazy = skip("?") ? "?" : "";
        String one = atom.text();
        isAmbiguous |= one.startsWith("(") || most != least && (hasRepetition || !lazy.isEmpty());
        hasRepetition |= most != least;
        String text;
        if (most == UNBOUNDED) {
            text = least == 0 ? one + "*" + lazy : one.repeat(least) + "+" + lazy;
        } else {
            text =
                    one.repeat(least)
                            + ("(?:" + one).repeat(most - least)
                            + (")?" + lazy).repeat(most - least);
        }
        Piece result = new Piece(text, least == 0, atom.capture());
        return least == 0 ? result.optional() : result;
    }

    private Piece atom() {
        if (skip("(")) {
            return group();
        }
        if (skip("^") || skip("\\A")) {
            return anchor("\\A");
        }
        if (skip("\\z")) {
            return anchor("\\Z");
        }
        if (skip("$") || skip("\\Z")) {
            hasLineEnd = true;
            return anchor("\\Z");
        }
        if (skip("\\b")) {
            hasWordBoundary = true;
            return anchor("\\b");
        }
        return new Piece(oneCharacter(), false, Capture.NONE);
    }

    private static Piece anchor(String text) {
        return new Piece(text, true, Capture.NONE);
    }

    private Piece group() {
        boolean outerDot = dotMatchesAll;
        boolean captures = false;
        if (skip("?s:")) {
            dotMatchesAll = true;
        } else if (!skip("?:")) {
            groups++;
            captures = groups == wanted;
        }
        depth++;
        require(depth <= MAX_DEPTH);
        Piece inner = alternatives();
        require(skip(")"));
        depth--;
        dotMatchesAll = outerDot;
        groupMatchesEmpty |= captures && inner.matchesEmpty();
        return new Piece(
                (captures ? "(" : "(?:") + inner.text() + ")",
                inner.matchesEmpty(),
                captures ? Capture.ALWAYS : inner.capture());
    }

    private String oneCharacter() {
        if (skip(".")) {
            return dotMatchesAll ? "." : NOT_A_LINE_BREAK;
        }
        BitSet members = new BitSet();
        if (skip("[")) {
            boolean negated = skip("^");
            do {
                addClassItem(members);
            } while (!skip("]"));
            return write(members, negated);
        }
        for (char shorthand : "dswDSW".toCharArray()) {
            if (skip("\\" + shorthand)) {
                addShorthand(members, Character.toLowerCase(shorthand));
                return write(members, Character.isUpperCase(shorthand));
            }
        }
        require("*+?{".indexOf(source.charAt(at)) < 0);
        members.set(literal());
        return write(members, false);
    }

    private void addClassItem(BitSet members) {
        for (char shorthand : "dsw".toCharArray()) {
            if (skip("\\" + shorthand)) {
                addShorthand(members, shorthand);
                return;
            }
        }
        char first = classLiteral();
        char last = !source.startsWith("-]", at) && skip("-") ? classLiteral() : first;
        require(last < Character.MIN_SURROGATE || first > Character.MAX_SURROGATE);
        members.set(first, last + 1);
    }

    private char classLiteral() {
        require(
                at < source.length()
                        && "[]".indexOf(source.charAt(at)) < 0
                        && !source.startsWith("&&", at));
        return literal();
    }

    private static void addShorthand(BitSet members, char shorthand) {
        String ranges = shorthand == 'd' ? "09" : shorthand == 's' ? "\t\r  " : "09AZ__az";
        for (int i = 0; i < ranges.length(); i += 2) {
            members.set(ranges.charAt(i), ranges.charAt(i + 1) + 1);
        }
    }

    /** JNI would mangle U+0000 and surrogates. */
    private char literal() {
        char result = skip("\\") ? escaped() : source.charAt(at++);
        require(result != 0 && !Character.isSurrogate(result));
        return result;
    }

    private char escaped() {
        char letter = source.charAt(at++);
        if (letter == 'x' || letter == 'u') {
            int start = at;
            at += letter == 'x' ? 2 : 4;
            return (char) Integer.parseInt(source, start, at, 16);
        }
        int control = "tnrf".indexOf(letter);
        require(control >= 0 || !Character.isLetterOrDigit(letter));
        return control >= 0 ? "\t\n\r\f".charAt(control) : letter;
    }

    private String write(BitSet members, boolean negated) {
        for (char lower = 'a'; ignoresCase && lower <= 'z'; lower++) {
            char upper = Character.toUpperCase(lower);
            if (members.get(lower) || members.get(upper)) {
                members.set(lower);
                members.set(upper);
            }
        }
        if (!negated && members.cardinality() == 1) {
            return quote(members.nextSetBit(0));
        }
        StringBuilder text = new StringBuilder(negated ? "[^" : "[");
        int first = members.nextSetBit(0);
        while (first >= 0) {
            int end = members.nextClearBit(first);
            text.append(quote(first)).append(end - first > 1 ? "-" + quote(end - 1) : "");
            first = members.nextSetBit(end);
        }
        return text.append(']').toString();
    }

    private static String quote(int character) {
        boolean punctuation =
                character > ' ' && character <= '~' && !Character.isLetterOrDigit(character);
        return (punctuation ? "\\" : "") + (char) character;
    }
}
