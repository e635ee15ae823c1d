package io.flinkgpu.benchmarks.spark;

import io.flinkgpu.benchmarks.process.ParentChannel;
import java.io.ByteArrayOutputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The main class of the local Spark application that runs queries for {@code SparkPeer}. It has
 * only Spark and this module on its classpath, and calls Spark by reflection, so that the build
 * need not fetch Spark.
 */
@Internal
public final class SparkProcess {
    private final Object session;

    /** What a query gave: rows, or else the failure in words. */
    public record Reply(
            long nanoseconds,
            List<String> columns,
            List<List<@Nullable Object>> rows,
            @Nullable String failure)
            implements Serializable {}

    private SparkProcess(Path directory, List<String> tables) throws ReflectiveOperationException {
        session =
                call(
                        Class.forName("org.apache.spark.sql.SparkSession")
                                .getMethod("builder")
                                .invoke(null),
                        "getOrCreate");
        call(call(session, "sparkContext"), "setLogLevel", "WARN");
        for (String table : tables) {
            call(
                    call(call(session, "read"), "parquet", directory.resolve(table).toString()),
                    "createOrReplaceTempView",
                    table);
        }
    }

    /**
     * The arguments are the data directory and the tables. A question is a time limit in
     * milliseconds, a time zone and SQL in Base64, whose last statement gives the answer.
     */
    public static void main(String[] arguments) {
        ParentChannel.exitAfter(
                () -> {
                    SparkProcess spark =
                            new SparkProcess(
                                    Path.of(arguments[0]),
                                    List.of(arguments).subList(1, arguments.length));
                    ParentChannel.answer(
                            question -> {
                                String[] words = question.split(" ");
                                spark.useZone(ZoneId.of(words[1]));
                                Reply reply =
                                        spark.run(
                                                new String(
                                                        Base64.getDecoder().decode(words[2]),
                                                        StandardCharsets.UTF_8),
                                                Long.parseLong(words[0]));
                                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                                try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                                    out.writeObject(reply);
                                }
                                return Base64.getEncoder().encodeToString(bytes.toByteArray());
                            });
                });
    }

    private void useZone(ZoneId zone) throws ReflectiveOperationException {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        call(session, "sql", "SET spark.sql.session.timeZone=" + zone);
    }

    private Reply run(String sql, long limitMillis) throws ReflectiveOperationException {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        timer.schedule(
                () -> call(call(session, "sparkContext"), "cancelAllJobs"),
                limitMillis,
                TimeUnit.MILLISECONDS);
        long start = System.nanoTime();
        try {
            Object query = session;
            for (String statement : sql.split(";\n", -1)) {
                query = call(session, "sql", statement);
            }
            List<?> collected = (List<?>) call(query, "collectAsList");
            long taken = System.nanoTime() - start;
            List<String> columns = List.of((String[]) call(query, "columns"));
            List<List<@Nullable Object>> rows = new ArrayList<>();
            for (Object row : collected) {
                rows.add(members(call(row, "toSeq")));
            }
            return new Reply(taken, columns, rows, null);
        } catch (InvocationTargetException e) {
            return new Reply(
                    System.nanoTime() - start, List.of(), List.of(), String.valueOf(e.getCause()));
        } finally {
            timer.shutdownNow();
        }
    }

    /** The value in the JDK's classes, which are all that the benchmark can receive. */
    private static @Nullable Object plain(@Nullable Object value)
            throws ReflectiveOperationException {
        if (value instanceof Instant instant) {
            return LocalDateTime.ofInstant(instant, ZoneId.systemDefault());
        }
        if (value == null) {
            return null;
        }
        if (Class.forName("org.apache.spark.sql.Row").isInstance(value)) {
            return members(call(value, "toSeq"));
        }
        if (Class.forName("scala.collection.Map").isInstance(value)) {
            Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
            for (Object entry : toJava(value)) {
                map.put(plain(call(entry, "_1")), plain(call(entry, "_2")));
            }
            return map;
        }
        return Class.forName("scala.collection.Seq").isInstance(value) ? members(value) : value;
    }

    private static List<@Nullable Object> members(Object sequence)
            throws ReflectiveOperationException {
        List<@Nullable Object> members = new ArrayList<>();
        for (Object member : toJava(sequence)) {
            members.add(plain(member));
        }
        return members;
    }

    private static Iterable<?> toJava(Object collection) throws ReflectiveOperationException {
        return (Iterable<?>)
                Class.forName("scala.collection.JavaConverters")
                        .getMethod("asJavaIterable", Class.forName("scala.collection.Iterable"))
                        .invoke(null, collection);
    }

    private static Object call(Object target, String method, String... arguments)
            throws ReflectiveOperationException {
        return target.getClass()
                .getMethod(
                        method,
                        Collections.nCopies(arguments.length, String.class)
                                .toArray(Class<?>[]::new))
                .invoke(target, (Object[]) arguments);
    }
}
