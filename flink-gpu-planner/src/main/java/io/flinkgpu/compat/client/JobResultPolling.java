package io.flinkgpu.compat.client;

import io.flinkgpu.compat.Reflection;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.client.deployment.ClusterClientJobClientAdapter;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.ClusterClientProvider;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.client.program.rest.retry.WaitStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Lets a client notice promptly that a job on a remote cluster has ended. Flink doubles its pause
 * after each request, so an INSERT of 1.3 s seems to take 2.6. Here the pause is about a thirtieth
 * of the time waited so far, up to Flink's own longest. Flink has no option for this.
 */
@Internal
public final class JobResultPolling implements JobListener {
    private static final String PROVIDER = "clusterClientProvider";
    private static final double SHORTEST_PAUSE_MILLIS = 10;
    private static final double LONGEST_PAUSE_MILLIS = 2000;
    private static final double GROWTH = 1 + 1.0 / 30;

    private JobResultPolling() {}

    /** Applies to every job that the environment submits from now on. */
    public static void install(StreamExecutionEnvironment environment) {
        if (environment.getJobListeners().stream().noneMatch(JobResultPolling.class::isInstance)) {
            // registerJobListener would also name this class in the options, from which a
            // procedure builds an environment of its own.
            environment.getJobListeners().add(new JobResultPolling());
        }
    }

    @Override
    public void onJobSubmitted(@Nullable JobClient job, @Nullable Throwable failure) {
        if (job instanceof ClusterClientJobClientAdapter) {
            ClusterClientProvider<?> clients =
                    (ClusterClientProvider<?>) Reflection.field(job, PROVIDER);
            Reflection.setField(job, PROVIDER, withShortPauses(clients));
        }
    }

    private static <T> ClusterClientProvider<T> withShortPauses(ClusterClientProvider<T> clients) {
        return () -> {
            ClusterClient<T> client = clients.getClusterClient();
            if (client instanceof RestClusterClient) {
                Reflection.setField(client, "waitStrategy", (WaitStrategy) JobResultPolling::pause);
            }
            return client;
        };
    }

    private static long pause(long attempt) {
        return (long)
                Math.min(LONGEST_PAUSE_MILLIS, SHORTEST_PAUSE_MILLIS * Math.pow(GROWTH, attempt));
    }

    @Override
    public void onJobExecuted(@Nullable JobExecutionResult result, @Nullable Throwable failure) {}
}
