package io.flinkgpu.compat.netty;

import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;

/**
 * Converts the id of a task's attempt to bytes and back. Flink offers that only for Netty's
 * buffers.
 */
@Internal
public final class ExecutionAttemptIds {
    private ExecutionAttemptIds() {}

    public static byte[] toBytes(ExecutionAttemptID id) {
        byte[] bytes = new byte[ExecutionAttemptID.getByteBufLength()];
        id.writeTo(Unpooled.wrappedBuffer(bytes).clear());
        return bytes;
    }

    public static ExecutionAttemptID fromBytes(byte[] bytes) {
        return ExecutionAttemptID.fromByteBuf(Unpooled.wrappedBuffer(bytes));
    }
}
