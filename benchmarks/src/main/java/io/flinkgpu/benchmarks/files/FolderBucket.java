package io.flinkgpu.benchmarks.files;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A small S3 server for the S3 case of {@link FileBenchmark}. It serves a local folder on loopback
 * as a read-only bucket, delays each answer and counts the bytes that it sends. It checks no
 * signature and does next to no work, so that its own speed does not show in the times.
 */
final class FolderBucket implements AutoCloseable {
    static final String NAME = "bench";

    private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");
    private static final int TRANSFER_BYTES = 256 << 10;

    private final Duration latency;
    private final NavigableMap<String, Path> objects = new TreeMap<>();
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final LongAdder sentBytes = new LongAdder();

    FolderBucket(Path root, List<String> folders, Duration latency) throws IOException {
        this.latency = latency;
        for (String folder : folders) {
            try (Stream<Path> files = Files.list(root.resolve(folder))) {
                files.forEach(file -> objects.put(folder + "/" + file.getFileName(), file));
            }
        }
        // Otherwise each small answer waits for an acknowledgement as well.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1024);
        server.createContext("/" + NAME, this::answer);
        server.setExecutor(threads);
        server.start();
    }

    /** Flink's options for this server. They leave no client a reason to ask another. */
    Map<String, String> options() {
        return Map.of(
                "s3.endpoint",
                "http://127.0.0.1:" + server.getAddress().getPort(),
                "s3.path-style-access",
                "true",
                "s3.region",
                "us-east-1",
                "s3.access-key",
                "bench",
                "s3.secret-key",
                "bench");
    }

    /** The bytes of objects sent since the last call. */
    long takeSentBytes() {
        return sentBytes.sumThenReset();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Thread.sleep(latency.toMillis());
            String key =
                    exchange.getRequestURI()
                            .getPath()
                            .substring(1 + NAME.length())
                            .replaceFirst("^/", "");
            Path file = objects.get(key);
            if (key.isEmpty()) {
                list(exchange);
            } else if (file == null) {
                exchange.sendResponseHeaders(HttpURLConnection.HTTP_NOT_FOUND, -1);
            } else {
                send(exchange, file);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Folders hold only files, so a delimiter changes nothing. */
    private void list(HttpExchange exchange) throws IOException {
        String prefix =
                Arrays.stream(exchange.getRequestURI().getQuery().split("&"))
                        .filter(pair -> pair.startsWith("prefix="))
                        .findFirst()
                        .orElse("prefix=")
                        .substring("prefix=".length());
        StringBuilder xml = new StringBuilder("<ListBucketResult><IsTruncated>false</IsTruncated>");
        for (Map.Entry<String, Path> object :
                objects.subMap(prefix, prefix + Character.MAX_VALUE).entrySet()) {
            xml.append(
                    "<Contents><Key>%s</Key><LastModified>%s</LastModified><ETag>%s</ETag><Size>%d</Size></Contents>"
                            .formatted(
                                    object.getKey(),
                                    modified(object.getValue()),
                                    tag(object.getValue()),
                                    Files.size(object.getValue())));
        }
        byte[] body = xml.append("</ListBucketResult>").toString().getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, body.length);
        exchange.getResponseBody().write(body);
    }

    private void send(HttpExchange exchange, Path file) throws IOException {
        long size = Files.size(file);
        Headers headers = exchange.getResponseHeaders();
        headers.set("ETag", tag(file));
        headers.set(
                "Last-Modified",
                DateTimeFormatter.RFC_1123_DATE_TIME.format(
                        modified(file).atOffset(ZoneOffset.UTC)));
        if (exchange.getRequestMethod().equals("HEAD")) {
            headers.set("Content-Length", Long.toString(size));
            exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, -1);
            return;
        }
        Matcher range =
                RANGE.matcher(
                        Objects.requireNonNullElse(
                                exchange.getRequestHeaders().getFirst("Range"), ""));
        boolean partial = range.matches();
        long from = partial ? Long.parseLong(range.group(1)) : 0;
        long to =
                partial && !range.group(2).isEmpty()
                        ? Math.min(size, Long.parseLong(range.group(2)) + 1)
                        : size;
        if (partial) {
            headers.set("Content-Range", "bytes " + from + "-" + (to - 1) + "/" + size);
        }
        exchange.sendResponseHeaders(
                partial ? HttpURLConnection.HTTP_PARTIAL : HttpURLConnection.HTTP_OK, to - from);
        byte[] transfer = new byte[(int) Math.min(TRANSFER_BYTES, to - from)];
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            in.seek(from);
            for (long left = to - from; left > 0; left -= transfer.length) {
                int length = (int) Math.min(left, transfer.length);
                in.readFully(transfer, 0, length);
                sentBytes.add(length);
                exchange.getResponseBody().write(transfer, 0, length);
            }
        }
    }

    private static Instant modified(Path file) throws IOException {
        return Files.getLastModifiedTime(file).toInstant().truncatedTo(ChronoUnit.SECONDS);
    }

    private static String tag(Path file) throws IOException {
        return "\"" + Files.size(file) + "-" + modified(file).getEpochSecond() + "\"";
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
