package io.flinkgpu.runtime.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.memory.MemoryShare;
import io.flinkgpu.runtime.stage.BuildSideBudgets.Demand;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A job of 8000 bytes and four tasks has 4000 for shared build sides, or 1000 for each task's. */
class BuildSideBudgetsTest {
    private static final MemoryShare SHARE = new MemoryShare(8000, 4, 4, 10);

    @Test
    void aSharedBuildSideCountsOnce() {
        assertThat(
                        BuildSideBudgets.divide(
                                SHARE, List.of(new Demand(3000, true), new Demand(900, false))))
                .containsExactly(4000, 250);
    }

    @Test
    void smallSidesComeFirstAndThoseThatDoNotFitTakeNothingFromEachOther() {
        assertThat(
                        BuildSideBudgets.divide(
                                SHARE,
                                List.of(
                                        new Demand(5000, false),
                                        new Demand(250, false),
                                        new Demand(800, false))))
                .containsExactly(750, 1000, 750);
    }
}
