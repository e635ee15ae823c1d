package io.flinkgpu.shuffle;

import static org.apache.flink.configuration.NettyShuffleEnvironmentOptions.NETWORK_SORT_SHUFFLE_MIN_BUFFERS;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fits the network buffers that each output of a batch task reserves to the TaskManager's slots.
 * Flink reserves 16 MB even for a few handles, and its distribution has 128 MB. With a slot for
 * each core, tasks would then fail with "Insufficient number of network buffers".
 */
final class SortBuffers {
    private static final Logger LOG = LoggerFactory.getLogger(SortBuffers.class);

    /** Flink's default stays where each slot has room for an output, and as much for inputs. */
    private static final int ROOM_FOR_DEFAULT = 2;

    /** Otherwise a slot's buffers are divided so, since a stage may have several outputs. */
    private static final int SHARES_OF_SLOT = 8;

    /** Flink needs one to sort in, and one to write from. */
    private static final int LEAST_BUFFERS = 2;

    private SortBuffers() {}

    /** The same context, unless the default does not fit and the user has not set the option. */
    static ShuffleEnvironmentContext fitToSlots(ShuffleEnvironmentContext context) {
        Configuration config = new Configuration(context.getConfiguration());
        long buffersOfSlot =
                context.getNetworkMemorySize().getBytes()
                        / config.get(TaskManagerOptions.MEMORY_SEGMENT_SIZE).getBytes()
                        / context.getNumberOfSlots();
        if (config.contains(NETWORK_SORT_SHUFFLE_MIN_BUFFERS)
                || buffersOfSlot / ROOM_FOR_DEFAULT
                        >= NETWORK_SORT_SHUFFLE_MIN_BUFFERS.defaultValue()) {
            return context;
        }
        int buffers = (int) Math.max(LEAST_BUFFERS, buffersOfSlot / SHARES_OF_SLOT);
        LOG.info(
                "Each slot has only {} network buffers, so {} is {}.",
                buffersOfSlot,
                NETWORK_SORT_SHUFFLE_MIN_BUFFERS.key(),
                buffers);
        return new ShuffleEnvironmentContext(
                config.set(NETWORK_SORT_SHUFFLE_MIN_BUFFERS, buffers),
                context.getTaskExecutorResourceId(),
                context.getNetworkMemorySize(),
                context.isLocalCommunicationOnly(),
                context.getHostAddress(),
                context.getNumberOfSlots(),
                context.getTmpDirPaths(),
                context.getEventPublisher(),
                context.getParentMetricGroup(),
                context.getIoExecutor(),
                context.getScheduledExecutor());
    }
}
