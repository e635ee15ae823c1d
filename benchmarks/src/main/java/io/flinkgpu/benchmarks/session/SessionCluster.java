package io.flinkgpu.benchmarks.session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableEnvironment;

/**
 * A running Flink cluster that the command can open SQL sessions on, whether it is in this JVM or
 * in child processes. It listens on loopback only.
 */
@Internal
public interface SessionCluster extends AutoCloseable {
    /** A new batch session on this cluster, with an empty catalog. */
    TableEnvironment newSession();

    @Override
    void close();
}
