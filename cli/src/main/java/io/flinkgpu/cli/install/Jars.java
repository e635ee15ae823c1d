package io.flinkgpu.cli.install;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.apache.flink.annotation.Internal;

/**
 * A list of jars in classpath order, which can be searched for the jar that holds a given class or
 * resource.
 */
@Internal
public record Jars(List<Path> paths) {
    /** An entry that only the plugin's jar has. */
    public static final String PLUGIN = "io/flinkgpu/GpuOptions.class";

    /** An entry that only cuDF's jar has. */
    public static final String CUDF = "ai/rapids/cudf/Cuda.class";

    /** Those of this JVM. */
    public static Jars ofThisCommand() {
        return new Jars(
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                        .map(Path::of)
                        .map(Path::toAbsolutePath)
                        .toList());
    }

    /** The first that has an entry of this name. */
    public Optional<Path> holding(String entry) {
        return allHolding(entry).findFirst();
    }

    /** All that have an entry of this name. */
    public Stream<Path> allHolding(String entry) {
        return paths.stream().filter(Files::isRegularFile).filter(jar -> holds(jar, entry));
    }

    private static boolean holds(Path jar, String entry) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.getEntry(entry) != null;
        } catch (IOException notAJar) {
            // The JVM passes over such a file too.
            return false;
        }
    }

    /** The properties in the first entry of this name; none if there is no such entry. */
    Properties properties(String entry) throws IOException {
        Properties properties = new Properties();
        Optional<Path> jar = holding(entry);
        if (jar.isPresent()) {
            try (ZipFile zip = new ZipFile(jar.get().toFile())) {
                properties.load(zip.getInputStream(zip.getEntry(entry)));
            }
        }
        return properties;
    }

    Jars without(Collection<Path> unwanted) {
        return new Jars(paths.stream().filter(jar -> !unwanted.contains(jar)).toList());
    }
}
