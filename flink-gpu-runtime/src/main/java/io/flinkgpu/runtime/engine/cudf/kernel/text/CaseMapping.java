package io.flinkgpu.runtime.engine.cudf.kernel.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.HostColumnVector;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.IntSequence;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Utf8;
import io.flinkgpu.runtime.service.Services;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Implements UPPER and LOWER on the GPU. Flink maps case by this JVM's version of Unicode and its
 * locale, and cuDF by tables of its own. So on first use this compares the two on every character,
 * and it declines the rows that contain one on which they differ.
 */
final class CaseMapping {
    static final CaseMapping UPPER = new CaseMapping(ColumnView::upper, String::toUpperCase, "");

    /** A capital sigma has another small form at the end of a word. */
    static final CaseMapping LOWER = new CaseMapping(ColumnView::lower, String::toLowerCase, "Σ");

    /**
     * In long texts cuDF maps a character in place unless it knows that its length changes, and it
     * overlooks some. It knows these, which are the only common ones.
     */
    private static final String RESIZED_SAFELY = "İı";

    private final Function<ColumnView, ColumnVector> cudf;
    private final BiFunction<String, Locale, String> jvm;
    private final String contextual;

    /** The characters on which cuDF and the JVM differ, for each mapping and locale used so far. */
    private static final class Differences {
        final Map<List<Object>, int[]> known = new ConcurrentHashMap<>();
    }

    private CaseMapping(
            Function<ColumnView, ColumnVector> cudf,
            BiFunction<String, Locale, String> jvm,
            String contextual) {
        this.cudf = cudf;
        this.jvm = jvm;
        this.contextual = contextual;
    }

    Text apply(CallFrame frame) {
        Locale locale = Locale.getDefault();
        int[] special =
                Services.ofProcess()
                        .get(Differences.class, Differences::new)
                        .known
                        .computeIfAbsent(List.of(this, locale), key -> findSpecial(locale));
        Text text = Text.raw(frame, frame.argument(0));
        boolean asciiIsPlain = special[0] >= Utf8.FIRST_NOT_ASCII;
        if (asciiIsPlain && text.isAllAscii()) {
            return text.map(cudf);
        }
        Text valid = Text.validUtf8(frame, text.value());
        return valid.declining(
                        frame.scoped(inner -> hasAny(valid.in(inner), special)),
                        "a character has special rules of case")
                .map(cudf);
    }

    private static Value hasAny(Text text, int[] wanted) {
        Workspace work = text.frame().work();
        ColumnView characters = work.own(text.column().codePoints());
        if (characters.getRowCount() == 0) {
            return Value.constant(false);
        }
        IntSequence found =
                new IntSequence(
                        work,
                        work.own(characters.contains(work.own(ColumnVector.fromInts(wanted)))));
        if (!found.any()) {
            return Value.constant(false);
        }
        ColumnView lengths = work.replaceNulls(text.length().column(), 0);
        return found.indexesOfTrue()
                .rowsContaining(new IntSequence(work, work.own(lengths.generateListOffsets())));
    }

    /** In order, and each as cuDF gives a character: its bytes in UTF-8, read as one number. */
    private int[] findSpecial(Locale locale) {

        String[] characters =
                IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                        .filter(CaseMapping::mayMatter)
                        .mapToObj(Character::toString)
                        .toArray(String[]::new);
        try (ColumnVector all = ColumnVector.fromStrings(characters);
                ColumnVector mapped = cudf.apply(all);
                HostColumnVector answers = mapped.copyToHost()) {
            return IntStream.range(0, characters.length)
                    .filter(i -> isSpecial(characters[i], answers.getUTF8(i), locale))
                    .map(i -> new BigInteger(1, characters[i].getBytes(UTF_8)).intValue())
                    .toArray();
        }
    }

    /** cuDF leaves all characters past U+FFFF as they are, and the JVM most of them. */
    private static boolean mayMatter(int code) {
        return Character.isBmpCodePoint(code)
                ? !Character.isSurrogate((char) code)
                : Character.toUpperCase(code) != Character.toLowerCase(code) || isAccent(code);
    }

    private static boolean isAccent(int code) {
        return Character.getType(code) == Character.NON_SPACING_MARK;
    }

    private boolean isSpecial(String character, byte[] answer, Locale locale) {
        // Lithuanian adds or drops a dot above a letter that has an accent.
        boolean dependsOnContext =
                contextual.contains(character)
                        || (locale.getLanguage().equals("lt")
                                && isAccent(character.codePointAt(0)));
        return dependsOnContext
                || !Arrays.equals(answer, jvm.apply(character, locale).getBytes(UTF_8))
                || (answer.length != character.getBytes(UTF_8).length
                        && !RESIZED_SAFELY.contains(character));
    }
}
