package io.flinkgpu.compat.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.compat.Reflection;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.ClusterClientJobClientAdapter;
import org.apache.flink.client.program.ClusterClientProvider;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.client.program.rest.retry.WaitStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class JobResultPollingTest {
    @Test
    void pausesStaySmallBesideTheTimeWaited() throws Exception {
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment();
        JobResultPolling.install(environment);
        JobResultPolling.install(environment);
        assertThat(environment.getJobListeners()).hasSize(1);
        assertThat(environment.getConfiguration().toMap()).isEmpty();

        // The client sends no request.
        Configuration options = new Configuration().set(RestOptions.ADDRESS, "127.0.0.1");
        try (RestClusterClient<String> client = new RestClusterClient<>(options, "cluster")) {
            JobClient job =
                    new ClusterClientJobClientAdapter<>(
                            () -> client, new JobID(), getClass().getClassLoader());
            environment.getJobListeners().get(0).onJobSubmitted(job, null);
            ClusterClientProvider<?> clients =
                    (ClusterClientProvider<?>) Reflection.field(job, "clusterClientProvider");
            WaitStrategy pauses =
                    (WaitStrategy) Reflection.field(clients.getClusterClient(), "waitStrategy");

            long waited = 0;
            for (int attempt = 0; attempt < 1000; attempt++) {
                assertThat(pauses.sleepTime(attempt)).isBetween(10L, 11 + waited / 25);
                waited += pauses.sleepTime(attempt);
            }
            assertThat(pauses.sleepTime(Long.MAX_VALUE)).isEqualTo(2000);
        }
    }
}
