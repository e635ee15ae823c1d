package io.flinkgpu.shuffle.remote.format;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.batch.buffer.HostMemoryAccount;
import io.flinkgpu.runtime.engine.Engine;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;

/**
 * Owns the formats that a TaskManager sends blocks in: one for host memory, and one for each engine
 * that can send from its own memory. Thread-safe.
 */
@Internal
public final class BlockFormats implements AutoCloseable {
    private final HostFormat host;
    private final Function<Engine, Optional<BlockFormat>> deviceFormat;
    private final Map<Engine, Optional<BlockFormat>> devices = new IdentityHashMap<>();

    public BlockFormats(
            Supplier<HostMemoryAccount> account,
            Function<Engine, Optional<BlockFormat>> deviceFormat) {
        this.host = new HostFormat(account);
        this.deviceFormat = deviceFormat;
    }

    public HostFormat host() {
        return host;
    }

    public synchronized Optional<BlockFormat> device(Engine engine) {
        return devices.computeIfAbsent(engine, deviceFormat);
    }

    @Override
    public synchronized void close() {
        try (Scope scope = new Scope()) {
            scope.own(host);
            devices.values().forEach(format -> format.ifPresent(scope::own));
        }
    }
}
