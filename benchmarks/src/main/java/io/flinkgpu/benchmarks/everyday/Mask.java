package io.flinkgpu.benchmarks.everyday;

import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * The user-defined function of the everyday benchmark, which hides the digits of a text. Like many
 * users' functions, it has a field that {@code open} sets.
 */
@Internal
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
public final class Mask extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private transient Pattern digits;

    @Override
    public void open(FunctionContext context) {
        digits = Pattern.compile("[0-9]");
    }

    public @Nullable String eval(@Nullable String text) {
        return text == null ? null : digits.matcher(text).replaceAll("#");
    }
}
