package io.flinkgpu.compat;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.slf4j.Logger;

/**
 * Inspects the class of a user's function to tell whether it may remember anything between calls.
 */
@Internal
public final class FunctionState {
    /** Types whose instances remember nothing of a call. */
    private static final Set<Class<?>> STATELESS =
            Set.of(
                    String.class,
                    Boolean.class,
                    Integer.class,
                    Long.class,
                    Double.class,
                    BigDecimal.class,
                    Pattern.class,
                    DateTimeFormatter.class,
                    Logger.class);

    private FunctionState() {}

    /** The field or method that may keep state, in words. It is empty if there is none. */
    public static Optional<String> evidence(Class<?> function) {
        if (function == TableFunction.class || function == UserDefinedFunction.class) {
            return Optional.empty();
        }
        try {
            return Stream.concat(
                            Arrays.stream(function.getDeclaredMethods())
                                    .map(Method::getName)
                                    .filter(Set.of("open", "close")::contains)
                                    .map(name -> "it overrides " + name + "()"),
                            Arrays.stream(function.getDeclaredFields())
                                    .filter(FunctionState::canChange)
                                    .map(field -> "it has the field " + field.getName()))
                    .sorted(Comparator.reverseOrder())
                    .findFirst()
                    .or(() -> evidence(requireNonNull(function.getSuperclass())));
        } catch (LinkageError e) {
            return Optional.of("its class cannot be inspected here (" + e + ")");
        }
    }

    private static boolean canChange(Field field) {
        Class<?> type = field.getType();
        return !Modifier.isFinal(field.getModifiers())
                || !(type.isPrimitive() || type.isEnum() || STATELESS.contains(type));
    }
}
