package io.flinkgpu.formats.s3;

import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.TimeUtils;

/**
 * The S3 options in Flink's configuration. Flink's three S3 file systems spell them differently,
 * and this gives them one spelling.
 *
 * @param values by their keys without a prefix, and with dots for dashes
 * @param disputed the keys whose spellings have different values
 */
record S3Settings(Map<String, String> values, Set<String> disputed) {
    private static final Pattern KEY = Pattern.compile("(?:s3|s3a|fs\\.s3a?|presto\\.s3)\\.(.+)");

    /** Hadoop's own file system takes these if no plugin of Flink's has the scheme. */
    private static final Pattern HADOOP_KEY = Pattern.compile("flink\\.hadoop\\.fs\\.s3a?\\..+");

    /** With any other option, Flink's file system does the reading. */
    private static final Set<String> HONOURED =
            Set.of(
                    "access.key",
                    "secret.key",
                    "session.token",
                    "region",
                    "endpoint.region",
                    "endpoint",
                    "connection.ssl.enabled",
                    "ssl.enabled",
                    "path.style.access",
                    "retry.max.num.retries",
                    "connection.max",
                    "connection.timeout",
                    "socket.timeout");

    /**
     * These have no effect on reading a range of an object. They steer uploads, the copying of
     * checkpoints, and the checksums of whole objects.
     */
    private static final Pattern NOT_FOR_RANGES =
            Pattern.compile(
                    "(upload|entropy|bulk\\.copy)\\..+|(async|chunked\\.encoding|checksum\\.validation)\\.enabled");

    private static final int DEFAULT_CONNECTIONS = 1024;
    private static final int DEFAULT_RETRIES = 9;
    private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(1);

    static S3Settings of(Map<String, String> config) {
        Map<String, String> values = new HashMap<>();
        Set<String> disputed = new TreeSet<>();
        config.forEach(
                (key, value) -> {
                    Matcher matcher = KEY.matcher(key);
                    if (matcher.matches()) {
                        String name = matcher.group(1).replace('-', '.');
                        if (!values.computeIfAbsent(name, absent -> value).equals(value)) {
                            disputed.add(name);
                        }
                    } else if (HADOOP_KEY.matcher(key).matches()) {
                        values.put(key, value);
                    }
                });
        return new S3Settings(values, disputed);
    }

    /** Why Flink's file system has to do the reading, if it has. */
    Optional<String> fallbackReason() {
        if (!disputed.isEmpty()) {
            return Optional.of(
                    "the S3 options " + disputed + " differ between Flink's file systems");
        }
        Optional<String> unknown =
                values.keySet().stream()
                        .filter(
                                name ->
                                        !HONOURED.contains(name)
                                                && !NOT_FOR_RANGES.matcher(name).matches())
                        .sorted()
                        .findFirst();
        if (unknown.isPresent()) {
            return Optional.of("the S3 option " + unknown.get() + " is set");
        }
        boolean hadoop =
                System.getenv("HADOOP_CONF_DIR") != null
                        || System.getenv("HADOOP_HOME") != null
                        || S3Settings.class.getResource("/core-site.xml") != null;
        return hadoop && accessKey().isEmpty()
                ? Optional.of("Hadoop's configuration may hold the S3 settings")
                : Optional.empty();
    }

    Optional<String> accessKey() {
        return get("access.key").filter(key -> secretKey().isPresent());
    }

    Optional<String> secretKey() {
        return get("secret.key");
    }

    Optional<String> sessionToken() {
        return get("session.token");
    }

    Optional<String> region() {
        return get("region").or(() -> get("endpoint.region"));
    }

    Optional<URI> endpoint() {
        boolean secure =
                get("connection.ssl.enabled")
                        .or(() -> get("ssl.enabled"))
                        .map(Boolean::parseBoolean)
                        .orElse(true);
        return get("endpoint")
                .or(() -> Optional.ofNullable(System.getProperty("s3.endpoint")))
                .map(
                        text ->
                                URI.create(
                                        text.contains("://")
                                                ? text
                                                : (secure ? "https://" : "http://") + text));
    }

    boolean pathStyle() {
        return get("path.style.access")
                .map(Boolean::parseBoolean)
                .orElse(Boolean.getBoolean("s3.path.style.access"));
    }

    int retries() {
        return get("retry.max.num.retries").map(Integer::parseInt).orElse(DEFAULT_RETRIES);
    }

    int maxConnections() {
        return get("connection.max").map(Integer::parseInt).orElse(DEFAULT_CONNECTIONS);
    }

    Duration connectionTimeout() {
        return get("connection.timeout").map(TimeUtils::parseDuration).orElse(DEFAULT_TIMEOUT);
    }

    Duration socketTimeout() {
        return get("socket.timeout").map(TimeUtils::parseDuration).orElse(DEFAULT_TIMEOUT);
    }

    private Optional<String> get(String key) {
        return Optional.ofNullable(values.get(key))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }

    /** Shows no value, since some are secrets. */
    @Override
    public String toString() {
        return "S3 options " + values.keySet();
    }
}
