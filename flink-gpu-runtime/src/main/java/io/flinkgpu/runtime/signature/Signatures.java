package io.flinkgpu.runtime.signature;

import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.expression.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Looks up whether a call has a GPU kernel, and says why if it has none. */
@Internal
public final class Signatures {
    private static final List<Signature> ALL =
            Stream.<Signature[]>of(
                            ArithmeticSignature.values(),
                            ComparisonSignature.values(),
                            LogicSignature.values(),
                            MathSignature.values(),
                            RandomSignature.values(),
                            CastSignature.values(),
                            ConversionSignature.values(),
                            StringSignature.values(),
                            PatternSignature.values(),
                            EncodingSignature.values(),
                            JsonSignature.values(),
                            SplitSignature.values(),
                            NestedSignature.values(),
                            ArraySignature.values(),
                            MapSignature.values(),
                            TimeSignature.values(),
                            TimeTextSignature.values())
                    .flatMap(Arrays::stream)
                    .toList();

    private static final Map<String, List<Signature>> BY_FUNCTION = byFunction();

    private Signatures() {}

    public static List<Signature> all() {
        return ALL;
    }

    /** Looks at this call alone, not at calls among its arguments. */
    public static Optional<Signature> find(Expression.Call call) {
        return byForm(call).filter(signature -> ChangedCalls.difference(call).isEmpty());
    }

    private static Optional<Signature> byForm(Expression.Call call) {
        boolean flat =
                PhysicalType.supports(call.type())
                        && call.arguments().stream().allMatch(Signatures::isRepresentable);
        return named(call.function()).stream()
                .filter(signature -> flat || signature.takesNested())
                .filter(signature -> signature.form().test().test(call))
                .findFirst();
    }

    /** Whether Flink's code may raise an error for some row, as a call without a signature may. */
    public static boolean canFail(Expression expression) {
        return expression instanceof Expression.Call call
                && (find(call).map(signature -> signature.form().canFail().test(call)).orElse(true)
                        || call.arguments().stream().anyMatch(Signatures::canFail));
    }

    /** Why {@link #find} finds nothing. */
    public static Optional<String> unsupportedReason(Expression.Call call) {
        if (byForm(call).isPresent()) {
            return ChangedCalls.difference(call)
                    .map(difference -> call.function() + " has no kernel: " + difference);
        }
        List<Signature> candidates = named(call.function());
        if (candidates.isEmpty()) {
            return Optional.of(call.function() + " has no kernel");
        }
        String arguments =
                call.arguments().stream()
                        .map(argument -> name(argument.type()))
                        .distinct()
                        .collect(Collectors.joining(", "));
        String takes =
                candidates.stream()
                        .map(signature -> signature.form().takes())
                        .collect(Collectors.joining(", or "));
        return Optional.of(
                call.function()
                        + " has no kernel from ("
                        + arguments
                        + ") to "
                        + name(call.type())
                        + ": it takes "
                        + takes);
    }

    private static List<Signature> named(String function) {
        return BY_FUNCTION.getOrDefault(function, List.of());
    }

    private static boolean isRepresentable(Expression argument) {
        return PhysicalType.supports(argument.type())
                || (argument instanceof Expression.Literal
                        && argument.type().isAnyOf(LogicalTypeRoot.NULL, LogicalTypeRoot.SYMBOL));
    }

    private static String name(LogicalType type) {
        return type.copy(true).asSummaryString();
    }

    private static Map<String, List<Signature>> byFunction() {
        Map<String, List<Signature>> signatures = new HashMap<>();
        for (Signature signature : ALL) {
            for (String function : signature.form().functions()) {
                signatures.computeIfAbsent(function, name -> new ArrayList<>()).add(signature);
            }
        }
        return Map.copyOf(signatures);
    }
}
