package io.flinkgpu.shuffle;

import io.flinkgpu.compat.netty.FlinkDataPort;
import io.flinkgpu.runtime.CudfPreloader;
import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.Prerequisites;
import io.flinkgpu.shuffle.store.BlockNetwork;
import io.flinkgpu.shuffle.store.BlockStore;
import io.flinkgpu.shuffle.store.Transports;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.deployment.InputGateDeploymentDescriptor;
import org.apache.flink.runtime.deployment.ResultPartitionDeploymentDescriptor;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.executiongraph.PartitionInfo;
import org.apache.flink.runtime.io.network.NettyShuffleEnvironment;
import org.apache.flink.runtime.io.network.partition.PartitionProducerStateProvider;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.ResultPartitionID;
import org.apache.flink.runtime.io.network.partition.consumer.SingleInputGate;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.shuffle.ShuffleIOOwnerContext;
import org.apache.flink.runtime.shuffle.ShuffleMetrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wraps Netty's shuffle environment. It starts and stops the block store and its network with the
 * TaskManager, and frees blocks when Flink releases their partitions.
 */
final class GpuShuffleEnvironment implements ShuffleEnvironment<ResultPartition, SingleInputGate> {
    private static final Logger LOG = LoggerFactory.getLogger(GpuShuffleEnvironment.class);

    private final NettyShuffleEnvironment netty;
    private final ShuffleEnvironmentContext context;
    private final GpuRuntime runtime;
    private final BlockStore store;

    GpuShuffleEnvironment(NettyShuffleEnvironment netty, ShuffleEnvironmentContext context) {
        this.netty = netty;
        this.context = context;
        this.runtime = GpuRuntime.of(context.getParentMetricGroup());
        String taskManager = context.getTaskExecutorResourceId().toString();
        this.store = runtime.services().get(BlockStore.class, () -> new BlockStore(taskManager));
    }

    @Override
    public int start() throws IOException {
        runtime.services()
                .get(CudfPreloader.class, () -> new CudfPreloader(context.getConfiguration()));
        int port = netty.start();
        MetricGroup metrics = context.getParentMetricGroup().addGroup("gpu").addGroup("shuffle");
        metrics.gauge("storedBytes", store::byteSize);
        Optional<String> problem = Prerequisites.missingJvmFlag();
        if (problem.isPresent()) {
            // Jobs that do not use the plugin still run.
            LOG.warn("The shuffle service does not listen. {}", problem.get());
        } else if (!context.isLocalCommunicationOnly()) {
            Configuration config = context.getConfiguration();
            FlinkDataPort shared =
                    Transports.sharesDataPort(config)
                            ? new FlinkDataPort(netty.getConnectionManager(), config)
                            : null;
            BlockNetwork network =
                    new BlockNetwork(config, context.getHostAddress(), store, shared);
            runtime.services().get(BlockNetwork.class, () -> network);
            network.registerMetrics(metrics);
            store.servedBy(network);
        }
        store.start();
        return port;
    }

    @Override
    public ShuffleIOOwnerContext createShuffleIOOwnerContext(
            String ownerName, ExecutionAttemptID attempt, MetricGroup parentGroup) {
        return netty.createShuffleIOOwnerContext(ownerName, attempt, parentGroup);
    }

    @Override
    public List<ResultPartition> createResultPartitionWriters(
            ShuffleIOOwnerContext owner, List<ResultPartitionDeploymentDescriptor> descriptors) {
        return netty.createResultPartitionWriters(owner, descriptors);
    }

    @Override
    public void releasePartitionsLocally(Collection<ResultPartitionID> partitions) {
        netty.releasePartitionsLocally(partitions);
        store.release(partitions);
    }

    @Override
    public Collection<ResultPartitionID> getPartitionsOccupyingLocalResources() {
        return netty.getPartitionsOccupyingLocalResources();
    }

    @Override
    public Optional<ShuffleMetrics> getMetricsIfPartitionOccupyingLocalResource(
            ResultPartitionID partition) {
        return netty.getMetricsIfPartitionOccupyingLocalResource(partition);
    }

    @Override
    public List<SingleInputGate> createInputGates(
            ShuffleIOOwnerContext owner,
            PartitionProducerStateProvider producerStates,
            List<InputGateDeploymentDescriptor> descriptors) {
        return netty.createInputGates(owner, producerStates, descriptors);
    }

    @Override
    public boolean updatePartitionInfo(ExecutionAttemptID consumer, PartitionInfo partition)
            throws IOException, InterruptedException {
        return netty.updatePartitionInfo(consumer, partition);
    }

    @Override
    public void close() {
        try (runtime) {
            netty.close();
        }
    }
}
