package io.flinkgpu.cli;

import io.flinkgpu.benchmarks.run.Contender;
import io.flinkgpu.benchmarks.run.SparkPeer;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * The command-line options that tell a benchmark where Spark and spark-rapids are, and how to
 * configure them.
 */
final class SparkOptions {
    @Option(
            names = "--spark-jars",
            paramLabel = "DIRECTORY",
            description = "Spark's jars, for the engine 'spark'.")
    @Nullable Path jars;

    @Option(
            names = "--rapids-jar",
            paramLabel = "FILE",
            description = "spark-rapids' jar, for the engine 'spark'.")
    @Nullable Path rapids;

    @Option(names = "--spark-conf", paramLabel = "KEY=VALUE", description = "A Spark setting.")
    Map<String, String> settings = new TreeMap<>();

    /** Empty unless Spark is among the contenders. */
    Optional<SparkPeer> peer(Set<Contender> contenders, Path logs, CommandLine command) {
        if (!contenders.contains(Contender.SPARK)) {
            return Optional.empty();
        }
        if (jars == null || rapids == null) {
            throw new ParameterException(
                    command, "The engine 'spark' needs --spark-jars and --rapids-jar");
        }
        try {
            return Optional.of(new SparkPeer(jars, rapids, settings, logs.resolve("spark.log")));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(
                    command, "--spark-jars or --rapids-jar is wrong: " + e.getMessage());
        }
    }
}
