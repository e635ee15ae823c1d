package io.flinkgpu.shuffle.remote.format.cudf;

import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.shuffle.remote.format.BlockFormat;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/** Finds the format in which an engine's batches travel between GPUs. It loads without cuDF. */
@Internal
public final class DeviceFormats {
    private DeviceFormats() {}

    /** Empty for the host engine. The caller closes the format. */
    public static Optional<BlockFormat> of(Engine engine) {
        return engine.kind() == EngineKind.CUDF
                ? Optional.of(PackedTables.create(engine.capacityBytes()))
                : Optional.empty();
    }
}
