package io.flinkgpu.runtime.testing;

import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobInfoImpl;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.apache.flink.util.SimpleUserCodeClassLoader;

/** The parts of Flink's task interfaces that have a meaning without a cluster. */
final class TestTask {
    private static final TaskInfo ONLY_TASK = new TaskInfoImpl("test", 1, 0, 1, 0);

    private TestTask() {}

    static RuntimeContext runtimeContext(JobID jobId) {
        return answering(
                RuntimeContext.class,
                Map.of(
                        "getJobInfo",
                        new JobInfoImpl(jobId, "test"),
                        "getTaskInfo",
                        ONLY_TASK,
                        "getUserCodeClassLoader",
                        TestTask.class.getClassLoader(),
                        "getLongCounter",
                        new LongCounter(),
                        "getGlobalJobParameters",
                        Map.of(),
                        "getMetricGroup",
                        UnregisteredMetricsGroup.createOperatorMetricGroup()));
    }

    static Environment environment(JobID jobId, Path temporaryDirectory) {
        TaskManagerRuntimeInfo taskManager =
                answering(
                        TaskManagerRuntimeInfo.class,
                        Map.of(
                                "getConfiguration",
                                new Configuration(),
                                "getTmpDirectories",
                                new String[] {temporaryDirectory.toString()}));
        return answering(
                Environment.class,
                Map.of(
                        "getJobID",
                        jobId,
                        "getTaskInfo",
                        ONLY_TASK,
                        "getUserCodeClassLoader",
                        SimpleUserCodeClassLoader.create(TestTask.class.getClassLoader()),
                        "getJobConfiguration",
                        new Configuration(),
                        "getTaskManagerInfo",
                        taskManager,
                        "getMetricGroup",
                        UnregisteredMetricGroups.createUnregisteredTaskMetricGroup(),
                        "getAllWriters",
                        new ResultPartitionWriter[0]));
    }

    private static <T> T answering(Class<T> type, Map<String, Object> answers) {
        return type.cast(
                Proxy.newProxyInstance(
                        type.getClassLoader(),
                        new Class<?>[] {type},
                        (proxy, method, arguments) -> {
                            Object answer = answers.get(method.getName());
                            if (answer == null) {
                                throw new UnsupportedOperationException(
                                        method.getName() + " needs a Flink cluster");
                            }
                            return answer;
                        }));
    }
}
