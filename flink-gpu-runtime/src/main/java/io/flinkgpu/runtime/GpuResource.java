package io.flinkgpu.runtime;

import io.flinkgpu.GpuOptions;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalResourceOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.runtime.externalresource.ExternalResourceInfoProvider;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds out which GPU Flink's external-resource framework has assigned to a TaskManager. */
@Internal
public final class GpuResource {
    /** The name in {@code external-resources}. */
    public static final String NAME = "gpu";

    private static final Logger LOG = LoggerFactory.getLogger(GpuResource.class);

    private GpuResource() {}

    /** Whether the resource's driver chooses the GPU. Flink tells only tasks what it has chosen. */
    public static boolean choosesDevice(Configuration config) {
        return !config.contains(GpuOptions.DEVICE_INDEX)
                && config.get(ExternalResourceOptions.EXTERNAL_RESOURCE_LIST).contains(NAME)
                && config.containsKey(
                        ExternalResourceOptions
                                .getExternalResourceDriverFactoryConfigOptionForResource(NAME));
    }

    /** The TaskManager's options, with the index of its GPU among them. */
    static Configuration withDevice(
            Configuration config, Supplier<ExternalResourceInfoProvider> resources) {
        if (!choosesDevice(config)) {
            return config;
        }
        List<String> given =
                resources.get().getExternalResourceInfos(NAME).stream()
                        .flatMap(gpu -> gpu.getProperty("index").stream())
                        .map(String::strip)
                        .toList();
        if (given.isEmpty() || !given.stream().allMatch(index -> index.matches("\\d{1,9}"))) {
            // Taking GPU 0 instead would take it from the TaskManager that owns it.
            throw new IllegalConfigurationException(
                    "The driver of the external resource '%s' gave this TaskManager no GPU index, but %s. The start of its log says why. Mend that, or set %s.",
                    NAME, given, GpuOptions.DEVICE_INDEX.key());
        }
        int index = given.stream().mapToInt(Integer::parseInt).min().orElseThrow();
        if (given.size() > 1) {
            LOG.warn(
                    "This TaskManager has the GPUs {} and uses only {}. Set external-resource.{}.amount to 1, and start one TaskManager for each GPU.",
                    given,
                    index,
                    NAME);
        } else {
            LOG.info("The external resource '{}' gives this TaskManager GPU {}", NAME, index);
        }
        return new Configuration(config).set(GpuOptions.DEVICE_INDEX, index);
    }
}
