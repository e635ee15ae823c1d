package io.flinkgpu.e2e.kernel;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded calls of the functions whose kernels are built from a literal argument. */
final class RandomLiterals {
    private final Random random = new Random(Long.getLong("flinkgpu.test.seed", 0));

    private final List<Supplier<String>> calls =
            List.of(
                    () -> "letters LIKE " + text(6, "a", "b", "é", "%", "%", "_"),
                    () ->
                            "letters LIKE "
                                    + text(5, "a", "b", "%", "_", "!%", "!_", "!!", ".")
                                    + " ESCAPE '!'",
                    () ->
                            "letters SIMILAR TO "
                                    + text(
                                            4, "a", "b", "%", "_", "(a|ab)", "(b|bb)+", "[ab]*",
                                            "a?", "b{1,2}"),
                    () -> "REPLACE(letters, " + word() + ", " + word() + ")",
                    () -> "TRANSLATE(letters, " + word() + ", " + word() + ")",
                    () -> "SPLIT_INDEX(letters, " + word() + ", " + number(0, 3) + ")",
                    () -> "SPLIT(letters, " + word() + ")",
                    () ->
                            pick("JSON_VALUE", "JSON_QUERY")
                                    + "(document, '"
                                    + pick("", "lax ")
                                    + "$"
                                    + join(3, "", ".a", ".b", "[0]", "[1]", "[3]", "[\"c d\"]")
                                    + "')",
                    () -> pick("LTRIM", "RTRIM", "BTRIM") + "(letters, " + word() + ")",
                    () ->
                            "TRIM("
                                    + pick("LEADING ", "TRAILING ", "BOTH ")
                                    + word()
                                    + " FROM letters)",
                    () ->
                            pick("LPAD", "RPAD")
                                    + "(letters, "
                                    + number(-1, 14)
                                    + ", "
                                    + word()
                                    + ")",
                    () -> "LOCATE(" + word() + ", letters, " + number(-1, 9) + ")",
                    () -> "INSTR(letters, " + word() + ")",
                    () -> pick("STARTSWITH", "ENDSWITH") + "(letters, " + word() + ")",
                    () -> "SUBSTRING(letters, " + number(-9, 9) + ", " + number(-1, 6) + ")",
                    () ->
                            "OVERLAY(letters PLACING "
                                    + word()
                                    + " FROM "
                                    + number(-1, 9)
                                    + " FOR "
                                    + number(-1, 5)
                                    + ")",
                    () ->
                            pick("JSON_VALUE", "JSON_EXISTS")
                                    + "(json, '"
                                    + pick("", "lax ", "strict ")
                                    + "$."
                                    + join(2, ".", "a", "b", "c", "x")
                                    + "')",
                    () -> "DATE_FORMAT(" + pick("ts", "ltz") + ", " + timeFormat() + ")",
                    () -> "FROM_UNIXTIME(epoch, " + timeFormat() + ")",
                    () ->
                            pick("ROUND", "TRUNCATE")
                                    + "("
                                    + pick("money", "total", "fine", "int", "big", "double", "tie")
                                    + ", "
                                    + number(-4, 8)
                                    + ")",
                    () ->
                            "CAST("
                                    + pick("money", "total", "fine", "big", "double", "number")
                                    + " AS "
                                    + decimal()
                                    + ")",
                    () ->
                            "CAST(rate AS "
                                    + decimal()
                                    + ") "
                                    + pick("+", "-", "*", "/")
                                    + " "
                                    + pick("money", "total", "fine"));

    /** Some have no kernels, and Flink may refuse some values. */
    Stream<KernelCase> cases(int eachCall) {
        return calls.stream()
                .flatMap(call -> Stream.generate(call).limit(eachCall))
                .distinct()
                .map(sql -> new KernelCase(List.of(), sql, "UTC", KernelCase.Declines.ANYTHING));
    }

    private String word() {
        return text(3, "a", "a", "b", "b", "é", " ", "1");
    }

    private String timeFormat() {
        return "'"
                + join(
                        4,
                        pick("-", " ", ":", "/", ""),
                        "yyyy",
                        "yy",
                        "MM",
                        "M",
                        "dd",
                        "d",
                        "HH",
                        "H",
                        "mm",
                        "m",
                        "ss",
                        "s",
                        "SSS",
                        "S")
                + "'";
    }

    private String decimal() {
        int precision = number(1, 38);
        return "DECIMAL(" + precision + ", " + number(0, precision) + ")";
    }

    private String text(int mostPieces, String... pieces) {
        return "'" + join(mostPieces, "", pieces) + "'";
    }

    private String join(int mostPieces, String separator, String... pieces) {
        return Stream.generate(() -> pick(pieces))
                .limit(number(1, mostPieces))
                .collect(Collectors.joining(separator));
    }

    private int number(int least, int greatest) {
        return random.nextInt(least, greatest + 1);
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
