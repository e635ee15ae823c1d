package io.flinkgpu.runtime.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.step.StepRuns;
import io.flinkgpu.runtime.testing.TestContext;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.UUID;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobInfoImpl;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BroadcastBuildCacheTest {
    private final Scope scope = new Scope();
    private final TestContext context = scope.own(TestContext.host());
    private final UUID stage = UUID.randomUUID();
    private final JobID job = new JobID();
    private final Queue<Runnable> due = new ArrayDeque<>();
    private final BroadcastBuildCache builds = new BroadcastBuildCache(due::add);

    @AfterEach
    void endTheJob() {
        scope.close();
    }

    @Test
    void tasksShareOnlyWhatTheSameProducersGave() {
        BuildSide first = share(1);

        assertThat(share(1)).isSameAs(first);
        assertThat(share(2)).isNotSameAs(first);
    }

    @Test
    void aFailedDivisionIsNotPassedOn() {
        BuildSide first = share(1);
        try (TestContext failing = context.sibling()) {
            failing.memory().close();
            assertThatThrownBy(() -> first.divide(1024, failing.memory()))
                    .hasMessageContaining("closed");
        }

        BuildSide later = share(1);
        assertThat(later).isNotSameAs(first);
        later.divide(1024, context.memory()).close();
    }

    @Test
    void aBuildSideGoesOnceItHasHadNoUserForAMoment() {
        Scope first = new Scope();
        BuildSide shared = share(1, first);
        first.close();
        try (Scope second = new Scope()) {
            assertThat(share(1, second)).isSameAs(shared);
            letTimePass();
            try (Scope third = new Scope()) {
                assertThat(share(1, third)).isSameAs(shared);
            }
            letTimePass();
        }
        assertThat(context.engine().allocatedBytes()).isPositive();

        letTimePass();

        assertThat(context.engine().allocatedBytes()).isZero();
        assertThat(share(1)).isNotSameAs(shared);
    }

    private void letTimePass() {
        while (!due.isEmpty()) {
            due.remove().run();
        }
    }

    private BuildSide share(long fingerprint) {
        return share(fingerprint, scope);
    }

    private BuildSide share(long fingerprint, Scope taskResources) {
        RuntimeContext task =
                (RuntimeContext)
                        Proxy.newProxyInstance(
                                getClass().getClassLoader(),
                                new Class<?>[] {RuntimeContext.class},
                                (proxy, method, arguments) ->
                                        switch (method.getName()) {
                                            case "getJobInfo" -> new JobInfoImpl(job, "test");
                                            case "getTaskInfo" ->
                                                    new TaskInfoImpl("test", 8, 0, 8, 0);
                                            default -> {
                                                scope.own(((Runnable) arguments[1])::run);
                                                yield null;
                                            }
                                        });
        BuildSide own =
                OutOfCoreJoinTest.buildSide(
                        context,
                        OutOfCoreJoinTest.plan(JoinKind.INNER, true, false),
                        StepRuns.keyedRows(1, 500, 100, 0));
        return taskResources.own(builds.share(task, taskResources, stage, 0, fingerprint, own));
    }
}
