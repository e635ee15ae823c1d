package io.flinkgpu.runtime.testing;

import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.host.HostEngine;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.apache.flink.util.ExceptionUtils;

/** A host engine that can fail for good, as a GPU does after an illegal access. */
public final class LosableEngine {
    public static final String FAILURE = "The engine is lost";

    /** What cuDF's engine answers without the device. */
    private static final Set<String> SURVIVING =
            Set.of(
                    "kind",
                    "hostAllocator",
                    "trace",
                    "allocatedBytes",
                    "capacityBytes",
                    "markLost",
                    "isOutOfMemory");

    private final Engine host = new HostEngine(1L << 30);
    private final Engine engine =
            (Engine)
                    Proxy.newProxyInstance(
                            Engine.class.getClassLoader(),
                            new Class<?>[] {Engine.class},
                            (proxy, method, arguments) -> call(method, arguments));
    private volatile boolean lost;

    public Engine engine() {
        return engine;
    }

    public void lose() {
        lost = true;
    }

    private Object call(Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("isFatal")) {
            return ExceptionUtils.findThrowable(
                            (Throwable) arguments[0], cause -> FAILURE.equals(cause.getMessage()))
                    .isPresent();
        }
        if (lost && !SURVIVING.contains(method.getName())) {
            throw new IllegalStateException(FAILURE);
        }
        try {
            return method.invoke(host, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
