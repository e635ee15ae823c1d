package io.flinkgpu.hook;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.GpuBatchPlanner;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.planner.delegation.StreamPlanner;
import org.junit.jupiter.api.Test;

/** Which sessions get the plugin's planner. */
class PlannerHookTest {
    @Test
    void servesBatchSessionsOnly() {
        assertThat(planner(EnvironmentSettings.inBatchMode())).isInstanceOf(GpuBatchPlanner.class);
        assertThat(planner(EnvironmentSettings.inStreamingMode()))
                .isExactlyInstanceOf(StreamPlanner.class);
    }

    private static Planner planner(EnvironmentSettings settings) {
        return ((TableEnvironmentImpl) TableEnvironment.create(settings)).getPlanner();
    }
}
