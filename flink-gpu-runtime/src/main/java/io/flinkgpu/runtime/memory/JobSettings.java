package io.flinkgpu.runtime.memory;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.EngineChoice;
import java.io.Serializable;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;

/**
 * The options of a job that its tasks need.
 *
 * @param batchBytes 0 for the engine's default
 * @param deviceLimit {@link Long#MAX_VALUE} for none
 * @param hostLimit {@link Long#MAX_VALUE} for none
 */
@Internal
public record JobSettings(EngineChoice engine, long batchBytes, long deviceLimit, long hostLimit)
        implements Serializable {
    /** A budget shrinks batches no further: below this, their fixed costs outweigh their data. */
    public static final long MIN_BATCH_BYTES = 16L << 10;

    /** Work on a batch needs room for its input, its output and temporaries. */
    public static final int BATCHES_PER_TASK = 8;

    /** The least engine memory in which one task can work on the smallest batches. */
    private static final long MIN_BUDGET_BYTES = BATCHES_PER_TASK * MIN_BATCH_BYTES;

    public static JobSettings of(ReadableConfig config) {
        return new JobSettings(
                config.get(GpuOptions.ENGINE),
                positiveBytes(config, GpuOptions.BATCH_SIZE).orElse(0L),
                budgetBytes(config, GpuOptions.DEVICE_LIMIT).orElse(Long.MAX_VALUE),
                config.getOptional(GpuOptions.HOST_LIMIT)
                        .map(MemorySize::getBytes)
                        .orElse(Long.MAX_VALUE));
    }

    static Optional<Long> budgetBytes(ReadableConfig config, ConfigOption<MemorySize> option) {
        Optional<Long> bytes = positiveBytes(config, option);
        if (bytes.isPresent() && bytes.get() < MIN_BUDGET_BYTES) {
            throw new IllegalConfigurationException(
                    "%s is %s, which is too small to work in. Set it to %s or more, or leave it unset.",
                    option.key(), new MemorySize(bytes.get()), new MemorySize(MIN_BUDGET_BYTES));
        }
        return bytes;
    }

    static Optional<Long> positiveBytes(ReadableConfig config, ConfigOption<MemorySize> option) {
        Optional<Long> bytes = config.getOptional(option).map(MemorySize::getBytes);
        if (bytes.isPresent() && bytes.get() == 0) {
            throw new IllegalConfigurationException(
                    "%s is 0. Give it a size such as '256 mb', or leave it unset.", option.key());
        }
        return bytes;
    }
}
