package io.flinkgpu.planner.workers;

import io.flinkgpu.GpuOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.operators.ResourceSpec;
import org.apache.flink.api.common.resources.ExternalResource;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.runtime.clusterframework.types.ResourceProfile;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.ResourceProfileInfo;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagerInfo;
import org.apache.flink.runtime.rest.messages.taskmanager.TaskManagersHeaders;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.table.api.TableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks before a job is submitted that some worker offers each kind of slot that it asks for.
 * Flink would otherwise let it wait for minutes. Only the workers of a standalone session and of an
 * embedded Flink can be checked, since others start on demand.
 */
@Internal
public final class WorkerOffers {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerOffers.class);

    /** For workers that were started a moment ago. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final long POLL_MILLISECONDS = 500;

    /** A worker's managed memory, and the amounts of its external resources. */
    private record Offer(int managedMebibytes, Map<String, Double> resources) {
        static Offer of(ResourceProfileInfo worker) {
            return new Offer(worker.getManagedMB(), worker.getExtendedResources());
        }

        static Offer of(ResourceProfile worker) {
            return new Offer(
                    worker.getManagedMemory().getMebiBytes(),
                    worker.getExtendedResources().values().stream()
                            .collect(
                                    Collectors.toMap(
                                            ExternalResource::getName,
                                            resource -> resource.getValue().doubleValue())));
        }
    }

    private WorkerOffers() {}

    /** The roots come from {@link SlotRequests#translate}. */
    public static void check(List<Transformation<?>> roots, Configuration config) {
        Set<ResourceSpec> asked = SlotRequests.of(roots);
        String target = config.getOptional(DeploymentOptions.TARGET).orElse("");
        if (target.equals("local")) {
            ResourceProfile only =
                    TaskExecutorResourceUtils.generateTotalAvailableResourceProfile(
                            TaskExecutorResourceUtils.resourceSpecFromConfigForLocalExecution(
                                    new Configuration(config)));
            shortage(asked, List.of(Offer.of(only))).ifPresent(WorkerOffers::fail);
        } else if (target.equals("remote")) {
            remoteShortage(asked, config).ifPresent(WorkerOffers::fail);
        }
    }

    private static void fail(String shortage) {
        throw new TableException(shortage);
    }

    private static Optional<String> remoteShortage(Set<ResourceSpec> asked, Configuration config) {
        Duration patience =
                Collections.min(
                        List.of(PATIENCE, config.get(JobManagerOptions.SLOT_REQUEST_TIMEOUT)));
        Instant deadline = Instant.now().plus(patience);
        try (RestClusterClient<String> client = new RestClusterClient<>(config, "flink-gpu")) {
            while (true) {
                Optional<String> shortage =
                        shortage(
                                asked,
                                client
                                        .sendRequest(
                                                TaskManagersHeaders.getInstance(),
                                                EmptyMessageParameters.getInstance(),
                                                EmptyRequestBody.getInstance())
                                        .get(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                                        .getTaskManagerInfos()
                                        .stream()
                                        .map(TaskManagerInfo::getTotalResource)
                                        .map(Offer::of)
                                        .toList());
                if (shortage.isEmpty() || Instant.now().isAfter(deadline)) {
                    return shortage;
                }
                Thread.sleep(POLL_MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TableException("Interrupted while asking the cluster for its workers", e);
        } catch (Exception e) {
            LOG.warn(
                    "Cannot ask the cluster for its workers, so the job is submitted unchecked", e);
            return Optional.empty();
        }
    }

    private static Optional<String> shortage(Set<ResourceSpec> asked, List<Offer> workers) {
        return asked.stream()
                .filter(slot -> workers.stream().noneMatch(worker -> fits(slot, worker)))
                .findFirst()
                .map(
                        slot -> {
                            ExternalResource resource =
                                    slot.getExtendedResources().values().iterator().next();
                            return String.format(
                                    "No worker can run this job's tasks that ask for %s of the external resource '%s' and %d MiB of managed memory. The workers offer %s."
                                            + " Start one with 'external-resources: %s' and 'external-resource.%s.amount', lower '%s', or unset '%s'.",
                                    resource.getValue().stripTrailingZeros().toPlainString(),
                                    resource.getName(),
                                    slot.getManagedMemory().getMebiBytes(),
                                    workers.stream()
                                            .map(
                                                    worker ->
                                                            worker.resources()
                                                                    + " with "
                                                                    + worker.managedMebibytes()
                                                                    + " MiB")
                                            .distinct()
                                            .toList(),
                                    resource.getName(),
                                    resource.getName(),
                                    GpuOptions.MIXED_MANAGED_MEMORY.key(),
                                    GpuOptions.MIXED_GPU_SHARE.key());
                        });
    }

    private static boolean fits(ResourceSpec slot, Offer worker) {
        return worker.managedMebibytes() >= slot.getManagedMemory().getMebiBytes()
                && slot.getExtendedResources().values().stream()
                        .allMatch(
                                resource ->
                                        worker.resources().getOrDefault(resource.getName(), 0.0)
                                                >= resource.getValue().doubleValue());
    }
}
