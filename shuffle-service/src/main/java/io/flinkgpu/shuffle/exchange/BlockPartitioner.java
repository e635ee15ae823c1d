package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.shuffle.block.Block;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Routes the blocks of a hash exchange by their partition.
 *
 * <p>Flink treats the keys of an all-to-all partitioner that is not its rebalance as correlated,
 * within an input and between inputs. The adaptive batch scheduler therefore gives a task the same
 * channels of every such input, so inputs that are written with the same partition count stay
 * co-partitioned at whatever parallelism it picks. It splits a channel only where {@link
 * SkewedJoins} allows it.
 */
@Internal
public final class BlockPartitioner extends StreamPartitioner<Block> {
    private static final long serialVersionUID = 1L;

    static int channel(int partition, int channelCount) {
        return partition % channelCount;
    }

    @Override
    public int selectChannel(SerializationDelegate<StreamRecord<Block>> record) {
        return channel(record.getInstance().getValue().partition(), numberOfChannels);
    }

    @Override
    public StreamPartitioner<Block> copy() {
        return new BlockPartitioner();
    }

    @Override
    public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
        return SubtaskStateMapper.FULL;
    }

    @Override
    public boolean isPointwise() {
        return false;
    }

    @Override
    public String toString() {
        return "HASH";
    }
}
