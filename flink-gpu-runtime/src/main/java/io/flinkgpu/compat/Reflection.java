package io.flinkgpu.compat;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.Optional;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.function.SupplierWithException;

/**
 * Reaches classes and members that the plugin cannot name when it is compiled, because they are
 * private, generated or in another class loader.
 *
 * <p>A missing class or member gives an {@link IllegalStateException} that names it. An unchecked
 * exception of the code that is called passes through unchanged.
 */
@Internal
public final class Reflection {
    private Reflection() {}

    /**
     * Finds a class without initializing it. The result is empty if it is missing or cannot be
     * linked.
     */
    public static Optional<Class<?>> findClass(String name, ClassLoader loader) {
        try {
            return Optional.of(Class.forName(name, false, loader));
        } catch (ClassNotFoundException | LinkageError absent) {
            return Optional.empty();
        }
    }

    /** Loads a class that has to be there. */
    public static Class<?> loadClass(String name, ClassLoader loader) {
        return reach("the class " + name, () -> loader.loadClass(name));
    }

    /** Calls the public constructor that fits the arguments. */
    public static <T> T create(Class<T> type, Object... arguments) {
        return reach(
                "a constructor of " + type.getName(),
                () -> ConstructorUtils.invokeConstructor(type, arguments));
    }

    /** Calls the public method of this name that fits the arguments. */
    public static Object call(Object target, String method, Object... arguments) {
        return reach(
                "the method " + method + " of " + target.getClass().getName(),
                () -> MethodUtils.invokeMethod(target, method, arguments));
    }

    /** Reads a field of any visibility, which a superclass may declare. */
    public static Object field(Object owner, String name) {
        String what = "the field " + name + " of " + owner.getClass().getName();
        return reach(what, () -> findField(owner, name).get(owner));
    }

    /** Writes a field of any visibility, even a final one. */
    public static void setField(Object owner, String name, Object value) {
        reach(
                "the field " + name + " of " + owner.getClass().getName(),
                () -> {
                    findField(owner, name).set(owner, value);
                    return owner;
                });
    }

    private static Field findField(Object owner, String name) throws NoSuchFieldException {
        return Optional.ofNullable(FieldUtils.getField(owner.getClass(), name, true))
                .orElseThrow(() -> new NoSuchFieldException(name));
    }

    /** An array whose class is that of an array of these elements. */
    public static Object[] newArray(Class<?> elementClass, int length) {
        return (Object[]) Array.newInstance(elementClass, length);
    }

    private static <T> T reach(
            String what, SupplierWithException<T, ReflectiveOperationException> access) {
        try {
            return access.get();
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            throw new IllegalStateException("A call of " + what + " failed", e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "flink-gpu cannot reach "
                            + what
                            + ". Check that it supports this version of the library.",
                    e);
        }
    }
}
