package io.flinkgpu.e2e;

import static io.flinkgpu.e2e.harness.Markdown.code;
import static io.flinkgpu.e2e.harness.Markdown.table;
import static org.apache.flink.configuration.ConfigurationUtils.convertValue;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.e2e.harness.Golden;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.junit.jupiter.api.Test;

/** The table of the configuration page is generated from the options. */
class ConfigurationPageTest {
    @Test
    void listsEveryOption() throws Exception {
        List<List<String>> rows = new ArrayList<>();
        for (Field field : GpuOptions.class.getFields()) {
            if (field.get(null) instanceof ConfigOption<?> option) {
                boolean hasDefault =
                        option.hasDefaultValue() && !List.of().equals(option.defaultValue());
                rows.add(
                        List.of(
                                code(option.key()),
                                hasDefault
                                        ? code(convertValue(option.defaultValue(), String.class))
                                        : "",
                                new HtmlFormatter().format(option.description())));
            }
        }
        Golden.checkRegion(
                Path.of("../docs/configuration.md"),
                "options",
                table(List.of("option", "default", "meaning"), rows.stream()));
    }
}
