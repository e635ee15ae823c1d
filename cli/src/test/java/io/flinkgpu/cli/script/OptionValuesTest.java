package io.flinkgpu.cli.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.GpuOptions;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class OptionValuesTest {
    /** These are text to Flink. The planner and the shuffle service check them, by name. */
    private static final Set<ConfigOption<?>> TEXT =
            Set.of(GpuOptions.DISABLED, GpuOptions.SHUFFLE_PORT);

    @Test
    void everyOptionOfThePluginTakesItsDefaultAndRefusesNonsense() {
        for (ConfigOption<?> option : ConfigUtils.getAllConfigOptions(GpuOptions.class)) {
            if (option.hasDefaultValue()) {
                assertThat(OptionValues.mistake(option.key(), defaultText(option))).isEmpty();
            }
            if (!TEXT.contains(option)) {
                assertThat(OptionValues.mistake(option.key(), "nonsense").orElseThrow())
                        .startsWith(option.key() + " cannot be 'nonsense': it takes ")
                        .doesNotContain("it takes text", "java.", "class ");
            }
        }
    }

    @Test
    void leavesTheOptionsOfOthersAlone() {
        assertThat(OptionValues.mistake("s3.endpoint", "anything")).isEmpty();
        assertThat(OptionValues.mistake("table.gpu.placement", "ALWAYS")).isEmpty();
        assertThat(OptionValues.mistake("pipeline.global-job-parameters.a", "b")).isEmpty();
    }

    private static <T> String defaultText(ConfigOption<T> option) {
        return new Configuration().set(option, option.defaultValue()).toMap().get(option.key());
    }
}
