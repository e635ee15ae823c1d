package io.flinkgpu.planner.result;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.operators.coordination.CoordinationRequestGateway;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationRequest;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.junit.jupiter.api.Test;

class ResultWatchTest {
    private static final String VERSION = "the sink's version";

    /** The version in each request that the sink got. */
    private final List<String> requests = new ArrayList<>();

    @Test
    void asksNothingMoreOfAJobThatEndsOnceItsSinkHasStarted() {
        new ResultWatch(jobThatEndsAfter(1), "sink").await();

        assertThat(requests).containsExactly("");
    }

    @Test
    void endsWhenTheSinkOfARunningJobHasRows() {
        new ResultWatch(jobThatEndsAfter(5), "sink").await();

        assertThat(requests).containsExactly("", VERSION);
    }

    private JobClient jobThatEndsAfter(int requestCount) {
        return (JobClient)
                Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {JobClient.class, CoordinationRequestGateway.class},
                        (job, method, arguments) -> {
                            if (method.getName().equals("getJobStatus")) {
                                return completedFuture(
                                        requests.size() < requestCount
                                                ? JobStatus.RUNNING
                                                : JobStatus.FINISHED);
                            }
                            requests.add(((CollectCoordinationRequest) arguments[1]).getVersion());
                            return completedFuture(
                                    new CollectCoordinationResponse(
                                            VERSION, 0, List.of(new byte[1])));
                        });
    }
}
