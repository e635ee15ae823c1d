package io.flinkgpu.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.shuffle.ShuffleMasterContextImpl;
import org.apache.flink.testutils.logging.LoggerAuditingExtension;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.Level;

/** What a JobManager says at its start about surviving failures. */
class GpuShuffleServiceFactoryTest {
    private static final String STRATEGY = "restart-strategy.type";
    private static final String RECOVERY = "execution.batch.job-recovery.enabled";

    @RegisterExtension
    private final LoggerAuditingExtension log =
            new LoggerAuditingExtension(GpuShuffleServiceFactory.class, Level.INFO);

    @Test
    void asksForARestartStrategy() throws Exception {
        assertThat(start(Map.of())).singleElement().asString().contains("has no " + STRATEGY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "Off", "disable"})
    void aDisabledStrategyCountsAsNone(String type) throws Exception {
        assertThat(start(Map.of(STRATEGY, type)))
                .singleElement()
                .asString()
                .contains("has no " + STRATEGY);
    }

    @Test
    void saysNothingIfThereIsAStrategy() throws Exception {
        assertThat(start(Map.of(STRATEGY, "fixed-delay"))).isEmpty();
    }

    @Test
    void saysThatJobRecoveryNeedsTheStockShuffle() throws Exception {
        assertThat(start(Map.of(STRATEGY, "fixed-delay", RECOVERY, "true")))
                .singleElement()
                .asString()
                .contains(RECOVERY, "remove shuffle-service-factory.class");
    }

    private List<String> start(Map<String, String> options) throws Exception {
        new GpuShuffleServiceFactory()
                .createShuffleMaster(
                        new ShuffleMasterContextImpl(
                                Configuration.fromMap(options), ExceptionUtils::rethrow))
                .close();
        return log.getMessages();
    }
}
