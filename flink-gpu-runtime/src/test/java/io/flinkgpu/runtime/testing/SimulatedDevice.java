package io.flinkgpu.runtime.testing;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.engine.host.HostEngine;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.apache.arrow.memory.OutOfMemoryException;

/** A host engine that passes for a GPU: its memory is apart from that of host columns. */
public final class SimulatedDevice {
    private SimulatedDevice() {}

    /**
     * @param neverFitting the names of the engine's methods that always run out of memory
     */
    public static Engine of(long capacityBytes, Set<String> neverFitting) {
        return of(capacityBytes, neverFitting, HostMemoryAccount.NONE);
    }

    /** The same, with its host columns counted as cuDF's are. */
    public static Engine of(
            long capacityBytes, Set<String> neverFitting, HostMemoryAccount account) {
        Engine device = new HostEngine(capacityBytes);
        Engine host = new HostEngine(1L << 30, account);
        return (Engine)
                Proxy.newProxyInstance(
                        Engine.class.getClassLoader(),
                        new Class<?>[] {Engine.class},
                        (proxy, method, arguments) -> {
                            if (neverFitting.contains(method.getName())) {
                                throw new OutOfMemoryException("No room for " + method.getName());
                            }
                            try {
                                return switch (method.getName()) {
                                    case "kind" -> EngineKind.CUDF;
                                    case "hostAllocator" -> host.hostAllocator();
                                    case "download" -> host.upload((Batch) arguments[0]);
                                    default -> method.invoke(device, arguments);
                                };
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        });
    }
}
