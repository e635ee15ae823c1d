package io.flinkgpu.shuffle;

import io.flinkgpu.compat.SupportedFlink;
import java.util.Locale;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.io.network.NettyShuffleServiceFactory;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.consumer.SingleInputGate;
import org.apache.flink.runtime.shuffle.NettyShuffleDescriptor;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.shuffle.ShuffleMaster;
import org.apache.flink.runtime.shuffle.ShuffleMasterContext;
import org.apache.flink.runtime.shuffle.ShuffleServiceFactory;
import org.apache.flink.runtime.shuffle.ShuffleServiceOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink's Netty shuffle with a block store beside it, so that the batches of an exchange stay in
 * the engine and only handles cross Flink's network. Name this class in {@code
 * shuffle-service-factory.class}. All other exchanges are Netty's.
 */
@PublicEvolving
public final class GpuShuffleServiceFactory
        implements ShuffleServiceFactory<NettyShuffleDescriptor, ResultPartition, SingleInputGate> {
    private static final Logger LOG = LoggerFactory.getLogger(GpuShuffleServiceFactory.class);

    private final NettyShuffleServiceFactory netty = new NettyShuffleServiceFactory();

    @Override
    public ShuffleMaster<NettyShuffleDescriptor> createShuffleMaster(ShuffleMasterContext context) {
        if (!SupportedFlink.isRunning()) {
            return netty.createShuffleMaster(context);
        }
        Configuration config = context.getConfiguration();
        warnOfJobRecovery(config);
        if (RestartStrategyOptions.RestartStrategyType.NO_RESTART_STRATEGY
                .getAllAvailableValues()
                .contains(
                        config.getOptional(RestartStrategyOptions.RESTART_STRATEGY)
                                .orElse("none")
                                .toLowerCase(Locale.ROOT))) {
            LOG.info(
                    "The cluster has no {}, so a batch job fails when a TaskManager and its blocks are"
                            + " lost. With one, Flink produces the blocks again. Each lost producer can cost an"
                            + " attempt, so give 'fixed-delay' more than its default of one.",
                    RestartStrategyOptions.RESTART_STRATEGY.key());
        }
        return netty.createShuffleMaster(context);
    }

    @Override
    public ShuffleEnvironment<ResultPartition, SingleInputGate> createShuffleEnvironment(
            ShuffleEnvironmentContext context) {
        if (!SupportedFlink.isRunning()) {
            return netty.createShuffleEnvironment(context);
        }
        warnOfJobRecovery(context.getConfiguration());
        return new GpuShuffleEnvironment(
                netty.createShuffleEnvironment(SortBuffers.fitToSlots(context)), context);
    }

    private static void warnOfJobRecovery(Configuration config) {
        if (config.get(BatchExecutionOptions.JOB_RECOVERY_ENABLED)) {
            LOG.warn(
                    "{} is on, so exchanges send their batches inline. Flink keeps partitions over a"
                            + " JobManager failure only with its stock shuffle: remove {} to have that.",
                    BatchExecutionOptions.JOB_RECOVERY_ENABLED.key(),
                    ShuffleServiceOptions.SHUFFLE_SERVICE_FACTORY_CLASS.key());
        }
    }
}
