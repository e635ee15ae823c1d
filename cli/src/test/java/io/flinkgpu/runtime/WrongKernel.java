package io.flinkgpu.runtime;

import io.flinkgpu.cli.Main;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.host.HostEngine;
import io.flinkgpu.runtime.expression.Expression;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Optional;

/**
 * Runs the command on a make-believe GPU whose kernel for UPPER returns its argument, and whose
 * kernel for REVERSE throws. It needs a JVM of its own, which keeps that GPU.
 */
public final class WrongKernel {
    private WrongKernel() {}

    public static void main(String[] arguments) {
        Engine host = new HostEngine(1L << 28);
        InvocationHandler gpu =
                (proxy, method, values) -> {
                    if (method.getName().equals("evaluateAll")) {
                        return InvocationHandler.invokeDefault(proxy, method, values);
                    } else if (method.getName().equals("evaluate")) {
                        return evaluate(host, (Expression) values[0], (Batch) values[1]);
                    }
                    try {
                        return method.invoke(host, values);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                };
        FaultInjection.get()
                .replaceGpu(
                        (Engine)
                                Proxy.newProxyInstance(
                                        Engine.class.getClassLoader(),
                                        new Class<?>[] {Engine.class},
                                        gpu));
        Main.main(arguments);
    }

    private static Optional<?> evaluate(Engine host, Expression expression, Batch batch) {
        if (expression instanceof Expression.Call call && call.function().equals("UPPER")) {
            return host.evaluate(call.arguments().get(0), batch);
        } else if (expression instanceof Expression.Call call
                && call.function().equals("REVERSE")) {
            throw new IllegalStateException("The kernel is broken");
        }
        return host.evaluate(expression, batch);
    }
}
