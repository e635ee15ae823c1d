package io.flinkgpu.cluster;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code mvn package} has made. The system properties flinkgpu.test.checkout and
 * flinkgpu.test.version say where to look.
 */
public final class BuildOutput {
    /** For {@link #bundled}: Flink's Parquet format with all that it needs. */
    static final String PARQUET =
            "flink-parquet|parquet|hadoop-client|commons-pool|commons-logging|aircompressor";

    private BuildOutput() {}

    public static Path checkout() {
        return Path.of(property("flinkgpu.test.checkout"));
    }

    public static String version() {
        return property("flinkgpu.test.version");
    }

    public static Path pluginJar() {
        return checkout().resolve("dist/target/flink-gpu-" + version() + ".jar");
    }

    public static Path tarball() {
        return checkout().resolve("dist/target/flink-gpu-" + version() + "-bin.tar.gz");
    }

    /** The third-party jars of the flink-gpu command, which include all that Flink needs. */
    public static List<Path> libraries() throws IOException {
        String classpath =
                Files.readString(checkout().resolve("dist/target/libraries.txt")).strip();
        return Arrays.stream(classpath.split(File.pathSeparator)).map(Path::of).toList();
    }

    /** A jar that is on no test's classpath, by its artifact's name. */
    public static Path jobLibrary(String name) {
        return Path.of("target/job-libraries", name + ".jar").toAbsolutePath();
    }

    /** The jars of the tests' classpath whose names begin so, and some that it does not have. */
    static List<Path> bundled(String names, String... others) {
        return Stream.concat(
                        Arrays.stream(
                                        System.getProperty("java.class.path")
                                                .split(File.pathSeparator))
                                .map(Path::of)
                                .filter(
                                        jar ->
                                                jar.toFile()
                                                        .getName()
                                                        .matches("(" + names + ")-.*\\.jar")),
                        Stream.of(others).map(BuildOutput::jobLibrary))
                .toList();
    }

    /** What {@link BundlingJobs.AvroParquet} bundles. */
    static List<Path> avroParquet() {
        return bundled(PARQUET + "|jackson", "parquet-avro", "avro");
    }

    /** What {@link BundlingJobs.Arrow} bundles. */
    static List<Path> arrow() {
        return bundled(
                "arrow-(vector|format|memory-core)|flatbuffers|jackson|commons-codec",
                "arrow-memory-netty",
                "arrow-memory-netty-buffer-patch",
                "netty-buffer",
                "netty-common");
    }

    /** The jars of Flink's SQL client. */
    public static List<Path> sqlClient() throws IOException {
        try (Stream<Path> jars = Files.list(checkout().resolve("dist/target/flink-opt"))) {
            return jars.sorted().toList();
        }
    }

    private static String property(String name) {
        return requireNonNull(
                System.getProperty(name), name + " is not set: run this through mvn verify");
    }
}
