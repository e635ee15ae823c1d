package io.flinkgpu.packaging;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.cluster.BuildOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

class PluginJarITCase {
    private static final Pattern PLUGIN_CONTENT =
            Pattern.compile(
                    "META-INF/.*|io/flinkgpu/(?!cli|benchmarks|packaging).*"
                            + "|org/openucx/jucx/.*|libjucx_\\w+\\.so"
                            + "|org/apache/flink/table/planner/\\w+/\\w+PlannerFactory(\\$\\w+)?\\.class");

    @Test
    void holdsThePluginItsLibrariesAndNothingElse() throws IOException {
        try (ZipFile jar = new ZipFile(BuildOutput.pluginJar().toFile())) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .allMatch(PLUGIN_CONTENT.asMatchPredicate())
                    .contains(
                            "META-INF/LICENSE",
                            "META-INF/NOTICE",
                            "META-INF/services/org.apache.flink.table.factories.Factory",
                            "META-INF/services/org.apache.flink.core.fs.FileSystemFactory",
                            "io/flinkgpu/shaded/software/amazon/awssdk/services/s3/S3Client.class",
                            "io/flinkgpu/GpuOptions.class",
                            "io/flinkgpu/shuffle/GpuShuffleServiceFactory.class",
                            "io/flinkgpu/shaded/org/apache/arrow/memory/ArrowBuf.class",
                            "libjucx_amd64.so",
                            "org/apache/flink/table/planner/loader/DelegatePlannerFactory.class");
        }
    }

    @Test
    void listsNoServiceUnderTheNameOfAnotherLibrary() throws IOException {
        assertThat(entriesWith(BuildOutput.pluginJar(), "META-INF/services/.+", ""))
                .allMatch(name -> name.matches(".*/(io\\.flinkgpu|org\\.apache\\.flink)\\..*"));
    }

    @Test
    void whatMeetsOtherJarsNamesNoRelocatedClass() throws IOException {
        // A job's Arrow, and the Hadoop of Flink's ORC format, have their own names. The two
        // classes left out copy from our Arrow to the job's, and no job calls them.
        assertThat(
                        entriesWith(
                                BuildOutput.pluginJar(),
                                "io/flinkgpu/(handoff/(?!ArrowLender|UserArrowLibrary)|formats/orc/).*",
                                "io/flinkgpu/shaded/org/apache/(arrow/vector/VectorSchemaRoot|hadoop)"))
                .isEmpty();
    }

    @Test
    void theCommandCallsNothingThatTheJarRelocates() throws IOException {
        for (String jar :
                List.of("cli/target/flink-gpu-cli-%s.jar", "benchmarks/target/benchmarks-%s.jar")) {
            assertThat(
                            entriesWith(
                                    BuildOutput.checkout()
                                            .resolve(jar.formatted(BuildOutput.version())),
                                    ".*\\.class",
                                    "org/apache/arrow|io/flinkgpu/formats/parquet"))
                    .isEmpty();
        }
    }

    private static List<String> entriesWith(Path file, String name, String content)
            throws IOException {
        List<String> found = new ArrayList<>();
        try (ZipFile jar = new ZipFile(file.toFile())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().matches(name)) {
                    String bytes = new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1);
                    if (Pattern.compile(content).matcher(bytes).find()) {
                        found.add(entry.getName());
                    }
                }
            }
        }
        return found;
    }
}
