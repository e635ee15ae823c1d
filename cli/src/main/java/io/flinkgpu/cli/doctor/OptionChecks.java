package io.flinkgpu.cli.doctor;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.cli.script.OptionNames;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.TaskManagerSettings;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;

/**
 * The doctor's checks of the plugin's options in a Flink configuration. They find values that the
 * plugin would refuse, and settings that may not do what the user expects.
 */
final class OptionChecks {
    private static final String SUBJECT = "options";
    private static final String REMEDY =
            "mend it in config.yaml; docs/configuration.md lists the options";

    private OptionChecks() {}

    /**
     * A failure for each value that tasks would refuse. Other checks may read them if there is
     * none.
     */
    static List<Finding> refusedValues(Configuration options, long machineBytes) {
        List<Finding> failures = new ArrayList<>();
        for (ConfigOption<?> option : ConfigUtils.getAllConfigOptions(GpuOptions.class)) {
            try {
                options.getOptional(option);
            } catch (IllegalArgumentException e) {
                failures.add(Finding.fail(SUBJECT, String.valueOf(e.getMessage()), REMEDY));
            }
        }
        if (failures.isEmpty()) {
            try {
                JobSettings.of(options);
                TaskManagerSettings.of(options, machineBytes);
            } catch (IllegalConfigurationException | IllegalArgumentException e) {
                failures.add(Finding.fail(SUBJECT, String.valueOf(e.getMessage()), REMEDY));
            }
        }
        return failures;
    }

    /** Valid options that do not do what an installation is for. */
    static List<Finding> surprises(Configuration options) {
        List<Finding> findings = new ArrayList<>();
        options.keySet().stream()
                .sorted()
                .flatMap(key -> OptionNames.mistake(key).stream())
                .forEach(mistake -> findings.add(Finding.fail(SUBJECT, mistake, REMEDY)));
        if (!options.get(GpuOptions.ENABLED)) {
            findings.add(
                    Finding.warn(
                            SUBJECT,
                            "the plugin is off unless a job switches it on",
                            "remove " + GpuOptions.ENABLED.key()));
        }
        if (options.get(GpuOptions.ENGINE) == GpuOptions.EngineChoice.HOST) {
            findings.add(
                    Finding.warn(
                            SUBJECT,
                            "jobs run on the CPU unless they choose an engine",
                            "remove " + GpuOptions.ENGINE.key()));
        }
        return findings.isEmpty()
                ? List.of(Finding.ok(SUBJECT, "the plugin's are valid"))
                : findings;
    }
}
