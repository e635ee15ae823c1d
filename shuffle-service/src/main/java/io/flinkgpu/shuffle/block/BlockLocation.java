package io.flinkgpu.shuffle.block;

import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.util.UUID;
import org.apache.flink.annotation.Internal;

/**
 * Says which TaskManager stores a block, and how to reach it.
 *
 * @param process tells JVMs apart; the TaskManagers of one JVM read each other's blocks in place
 * @param taskManager Flink's name for the TaskManager
 * @param peer where other processes reach it
 */
@Internal
public record BlockLocation(UUID process, String taskManager, PeerAddress peer) {
    private static final UUID THIS_PROCESS = UUID.randomUUID();

    public static BlockLocation inThisProcess(String taskManager, PeerAddress peer) {
        return new BlockLocation(THIS_PROCESS, taskManager, peer);
    }

    public boolean isThisProcess() {
        return process.equals(THIS_PROCESS);
    }
}
