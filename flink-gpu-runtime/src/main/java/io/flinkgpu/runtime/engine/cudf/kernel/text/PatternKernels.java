package io.flinkgpu.runtime.engine.cudf.kernel.text;

import io.flinkgpu.runtime.engine.cudf.kernel.core.CallFrame;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Kernel;
import io.flinkgpu.runtime.engine.cudf.kernel.core.Value;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Numbers;
import io.flinkgpu.runtime.engine.cudf.kernel.operand.Text;
import io.flinkgpu.runtime.signature.PatternSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.pattern.Regex;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.flink.annotation.Internal;

/** The GPU kernels that match text against a literal pattern, such as LIKE and REGEXP. */
@Internal
public final class PatternKernels {
    private static final Regex DIGITS = Regex.of("^\\d+\\z");
    private static final Regex LETTERS = Regex.of("^[A-Za-z]+\\z");
    private static final Regex HEXADECIMAL = Regex.of("0[xX]");

    /** What {@link Double#parseDouble} takes in ASCII, but for hexadecimal numbers. */
    private static final Regex NUMBER =
            Regex.of(
                    "^[^!-\\x7f]*[+-]?(NaN|Infinity|(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?[fFdD]?)[^!-\\x7f]*\\z");

    public static final Map<Signature, Kernel> KERNELS =
            Map.ofEntries(
                    Kernel.strict(PatternSignature.LIKE, LikeMatcher::match),
                    Kernel.strict(PatternSignature.ESCAPED_LIKE, PatternKernels::matchWhole),
                    Kernel.strict(PatternSignature.SIMILAR, PatternKernels::matchWhole),
                    regular(PatternSignature.CONTAINS, Text::contains),
                    Kernel.strict(PatternSignature.EXTRACT, PatternKernels::extract),
                    Kernel.strict(PatternSignature.FIRST_MATCH, PatternKernels::extract),
                    regular(
                            PatternSignature.REPLACE,
                            (text, regex) ->
                                    text.replace(regex.preferringAsJava(), text.frame().literal(2))
                                            .value()),
                    regular(
                            PatternSignature.COUNT,
                            (text, regex) -> count(text, regex.preferringAsJava())),
                    regular(PatternSignature.POSITION, PatternKernels::position),
                    Map.entry(PatternSignature.IS_DIGIT, frame -> holds(ascii(frame), DIGITS)),
                    Map.entry(PatternSignature.IS_ALPHA, frame -> holds(ascii(frame), LETTERS)),
                    Map.entry(PatternSignature.IS_DECIMAL, PatternKernels::isNumber));

    private PatternKernels() {}

    private static Map.Entry<Signature, Kernel> regular(
            Signature signature, BiFunction<Text, Regex, Value> body) {
        return Kernel.strict(
                signature,
                frame -> {
                    Regex regex = Regex.of(frame.literal(1));
                    return body.apply(subject(frame, regex), regex);
                });
    }

    /** The first argument, if the two dialects agree on it. */
    static Text subject(CallFrame frame, Regex regex) {
        Text text = regex.hasWordBoundary() ? ascii(frame) : Text.firstArgument(frame);
        if (regex.hasLineEnd()) {
            frame.declineIf(
                    LikeMatcher.LINE_BREAKS.stream()
                            .map(text::endsWith)
                            .reduce(frame::or)
                            .orElseThrow(),
                    "a text ends in a line break");
        }
        return text;
    }

    private static Text ascii(CallFrame frame) {
        return Text.ascii(frame, frame.argument(0));
    }

    private static Value matchWhole(CallFrame frame) {
        Regex regex = PatternSignature.whole(frame.call()).orElseThrow();
        return subject(frame, regex).contains(regex);
    }

    private static Value extract(CallFrame frame) {
        Regex regex = Regex.of(frame.literal(1), frame.integerLiteral(2, 0));
        return subject(frame, regex).extract(regex).value();
    }

    private static Value count(Text text, Regex regex) {
        return text.replace(regex, " ")
                .byteCount()
                .minus(text.replace(regex, "").byteCount())
                .value();
    }

    /** In UTF-16 units, from 1, and 0 without a match. */
    private static Value position(Text text, Regex regex) {
        CallFrame frame = text.frame();
        Numbers before =
                Text.withoutSurrogates(frame, text.value()).extract(regex.prefix()).length();
        return before.plus(1).replaceWhere(frame.not(text.contains(regex)), 0).value();
    }

    /** FALSE for NULL. */
    private static Value holds(Text text, Regex shape) {
        return text.frame().is(text.contains(shape), true, true);
    }

    private static Value isNumber(CallFrame frame) {
        Text text = ascii(frame);
        frame.declineIf(text.contains(HEXADECIMAL), "a number might be hexadecimal");
        return holds(text, NUMBER);
    }
}
