package io.flinkgpu.runtime.signature;

/**
 * The reasons for declining a row that several signatures share, worded for the manual's table of
 * kernels.
 */
final class DeclineReasons {
    static final String INVALID_TEXT = "invalid UTF-8";
    static final String NOT_ASCII = "text that is not ASCII";
    static final String SUPPLEMENTARY = "invalid UTF-8 or a character past U+FFFF";
    static final String REGEX_TEXT =
            "text that ends in a line break if the pattern has `$`, or is not ASCII if it has `\\b`";
    static final String OVERFLOW = "a decimal that might overflow";
    static final String ZERO_DIVISOR = "a zero divisor";
    static final String LONG_FLOAT =
            "NaN, infinity, or a float with over 14 digits up to the last place kept";
    static final String RARE_YEAR = "a year outside 0 to 9999";
    static final String OLD_YEAR = "a year outside 1600 to 9999";
    static final String OLD_ZONE = "a time outside the zone's table";
    static final String AMBIGUOUS_TIME = "a local time that a change of clocks skips or repeats";
    static final String OTHER_TIME_TEXT =
            "text that is not a valid date or time with every digit written";
    static final String AMBIGUOUS_ORDER =
            "invalid UTF-8, or a character past U+FFFF in one text and one from U+E000 to U+FFFF in the other";
    static final String SPECIAL_CASE =
            "a character that cuDF and the JVM map differently, as `i` and `I` in a Turkish locale, or a rare one that changes its length";
    static final String NULL_KEY = "a NULL key in a map";
    static final String AMBIGUOUS_EQUALITY =
            "NaN, -0.0, or a NULL in an array that is compared as a whole";
    static final String AMBIGUOUS_ELEMENT_ORDER =
            "NaN, -0.0, or texts with both a character past U+FFFF and one from U+E000 to U+FFFF";
    static final String DENIED_NULL = "a missing value that is declared `NOT NULL`";

    private DeclineReasons() {}
}
