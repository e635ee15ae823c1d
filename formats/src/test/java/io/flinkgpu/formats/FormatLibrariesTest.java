package io.flinkgpu.formats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FormatLibrariesTest {
    @Test
    void tellsWhenLibrariesAreMissing() {
        for (String format : List.of("parquet", "orc", "csv", "json")) {
            assertThat(FormatLibraries.unavailableReason(format)).isEmpty();
            assertThat(
                            FormatLibraries.unavailableReason(
                                    format, ClassLoader.getPlatformClassLoader()))
                    .hasValueSatisfying(reason -> assertThat(reason).contains("lib/"));
        }
        assertThat(FormatLibraries.unavailableReason("avro"))
                .contains(
                        "the format 'avro' has no GPU reader; store the table as Parquet, ORC, Arrow, CSV or JSON");
    }
}
