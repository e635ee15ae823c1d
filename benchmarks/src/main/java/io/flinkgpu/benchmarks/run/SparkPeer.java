package io.flinkgpu.benchmarks.run;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.process.JavaProcess;
import io.flinkgpu.benchmarks.spark.SparkProcess;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.InstantiationUtil;

/**
 * Runs a benchmark's queries on spark-rapids, for comparison. It holds the paths of the user's jars
 * and Spark's settings, and starts a {@link SparkProcess} with them.
 *
 * @param jars a folder such as {@code $SPARK_HOME/jars}
 * @param overrides Spark settings on top of this class's
 */
@Internal
public record SparkPeer(Path jars, Path rapidsJar, Map<String, String> overrides, Path log) {
    private static final Pattern SQL_JAR = Pattern.compile("spark-sql_[\\d.]+-([\\d.]+)\\.jar");
    private static final List<String> OPEN_PACKAGES =
            List.of(
                    "java.lang",
                    "java.lang.invoke",
                    "java.nio",
                    "java.net",
                    "java.util",
                    "java.util.concurrent",
                    "sun.nio.ch",
                    "sun.util.calendar",
                    "sun.security.action");

    public SparkPeer {
        checkArgument(Files.isRegularFile(rapidsJar), "%s is not a file", rapidsJar);
        version(jars);
    }

    /** Such as 355, which names spark-rapids' classes for that Spark. */
    private static String version(Path jars) {
        return Stream.of(Objects.requireNonNullElse(jars.toFile().list(), new String[0]))
                .map(SQL_JAR::matcher)
                .filter(Matcher::matches)
                .map(name -> name.group(1).replace(".", ""))
                .findFirst()
                .orElseThrow(
                        () ->
                                new IllegalArgumentException(
                                        jars + " is not a folder with Spark's jars"));
    }

    /** Tuned for one GPU, with shuffle blocks kept on the device as the plugin keeps them. */
    public Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>();
        settings.put("spark.master", "local[*]");
        settings.put("spark.ui.enabled", "false");
        settings.put("spark.driver.host", "127.0.0.1");
        settings.put("spark.driver.bindAddress", "127.0.0.1");
        settings.put("spark.driver.maxResultSize", "4g");
        settings.put("spark.locality.wait", "0");
        settings.put("spark.sql.datetime.java8API.enabled", "true");
        // Timestamps then shift by the session's zone, as they do in Flink.
        settings.put("spark.sql.parquet.inferTimestampNTZ.enabled", "false");
        settings.put("spark.sql.sources.partitionColumnTypeInference.enabled", "false");
        settings.put("spark.sql.files.maxPartitionBytes", "2g");
        settings.put(
                "spark.sql.shuffle.partitions",
                String.valueOf(Runtime.getRuntime().availableProcessors()));
        settings.put("spark.plugins", "com.nvidia.spark.SQLPlugin");
        settings.put(
                "spark.shuffle.manager",
                "com.nvidia.spark.rapids.spark" + version(jars) + ".RapidsShuffleManager");
        settings.put("spark.rapids.shuffle.mode", "CACHE_ONLY");
        settings.put("spark.rapids.sql.concurrentGpuTasks", "4");
        settings.put("spark.rapids.memory.pinnedPool.size", "8g");
        settings.putAll(overrides);
        return settings;
    }

    /** Spark times each query itself, so its start does not count. */
    public QueryRunner start(Workload workload) {
        JavaProcess process = new JavaProcess(log, folder -> command(workload, folder));
        return new QueryRunner() {
            private ZoneId zone = ZoneId.systemDefault();

            @Override
            public void useZone(ZoneId newZone) {
                zone = newZone;
            }

            @Override
            public Outcome run(String sql, Duration limit) throws InterruptedException {
                try {
                    return outcome(
                            process.ask(
                                    limit.toMillis()
                                            + " "
                                            + zone
                                            + " "
                                            + Base64.getEncoder()
                                                    .encodeToString(
                                                            sql.getBytes(StandardCharsets.UTF_8))),
                            limit);
                } catch (IOException | ClassNotFoundException | FlinkRuntimeException e) {
                    return new Outcome.Failed(e);
                }
            }

            @Override
            public void close() {
                process.close();
            }
        };
    }

    private static Outcome outcome(String encoded, Duration limit)
            throws IOException, ClassNotFoundException {
        SparkProcess.Reply reply =
                InstantiationUtil.deserializeObject(
                        Base64.getDecoder().decode(encoded), SparkPeer.class.getClassLoader());
        if (reply.nanoseconds() >= limit.toNanos()) {
            return new Outcome.TimedOut(limit);
        }
        return reply.failure() != null
                ? new Outcome.Failed(new FlinkRuntimeException(reply.failure()))
                : new Outcome.Finished(
                        reply.nanoseconds() / 1e9, new Answer(reply.columns(), reply.rows()), null);
    }

    private ProcessBuilder command(Workload workload, Path folder) {
        Path ownClasses =
                Path.of(
                        URI.create(
                                SparkProcess.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .toString()));
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-XX:MaxRAMPercentage=25",
                                "-Djava.io.tmpdir=" + folder));
        OPEN_PACKAGES.forEach(
                name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
        command.addAll(
                List.of(
                        "-cp",
                        jars.toAbsolutePath()
                                + File.separator
                                + "*"
                                + File.pathSeparator
                                + ownClasses,
                        "org.apache.spark.deploy.SparkSubmit",
                        "--jars",
                        rapidsJar.toAbsolutePath().toString()));
        settings().forEach((key, value) -> command.addAll(List.of("--conf", key + "=" + value)));
        // Spark's word for an application that is on the classpath already.
        command.addAll(
                List.of(
                        "--class",
                        SparkProcess.class.getName(),
                        "spark-internal",
                        workload.directory().toAbsolutePath().toString()));
        command.addAll(workload.tables());
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
        return builder;
    }
}
