package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.expression.Expression;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Picks, from the values that a call's kernel declines, those that a user should hear of: the
 * call's types allow them, and ordinary data may hold them in many rows.
 */
@Internal
public final class LikelyDeclines {
    /** Damaged text, distant years, huge values, and rows on which the job fails anyway. */
    private static final List<String> RARE =
            List.of(
                    DeclineReasons.AMBIGUOUS_ORDER,
                    DeclineReasons.OLD_ZONE,
                    DeclineReasons.ZERO_DIVISOR,
                    DeclineReasons.NULL_KEY,
                    DeclineReasons.DENIED_NULL,
                    DeclineReasons.SPECIAL_CASE);

    private static final Pattern RARE_WORDS =
            Pattern.compile(
                    "invalid UTF-8(?! or)|a year outside|^an overflow|[MG]iB|^a (length|count) past|a row that reaches it");

    private LikelyDeclines() {}

    /** Looks at this call alone, not at calls among its arguments. */
    public static List<String> of(Expression.Call call) {
        return Signatures.find(call).stream()
                .flatMap(signature -> signature.form().declines().stream())
                .filter(values -> !RARE.contains(values) && !RARE_WORDS.matcher(values).find())
                .filter(values -> typesAllow(values, call))
                .toList();
    }

    private static boolean typesAllow(String values, Expression.Call call) {
        List<LogicalType> types =
                Stream.concat(
                                Stream.of(call.type()),
                                call.arguments().stream().map(Expression::type))
                        .toList();
        if (values.equals(DeclineReasons.OVERFLOW)) {
            return call.function().endsWith("CAST") && call.type().is(LogicalTypeRoot.DECIMAL)
                    || digits(types) == DecimalType.MAX_PRECISION;
        }
        if (values.startsWith("a decimal of over 18 digits")) {
            return digits(types) > 18;
        }
        if (values.matches("a (NULL )?decimal .*")) {
            return digits(types) > 0;
        }
        return !values.startsWith("NaN")
                || types.stream()
                        .anyMatch(
                                type ->
                                        LogicalTypeChecks.hasNested(
                                                type,
                                                part ->
                                                        part.is(
                                                                LogicalTypeFamily
                                                                        .APPROXIMATE_NUMERIC)));
    }

    /** The precision of the widest decimal, or 0. */
    private static int digits(List<LogicalType> types) {
        return types.stream()
                .mapToInt(
                        type ->
                                type instanceof DecimalType decimal
                                        ? decimal.getPrecision()
                                        : digits(type.getChildren()))
                .max()
                .orElse(0);
    }
}
