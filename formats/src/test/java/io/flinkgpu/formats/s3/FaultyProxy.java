package io.flinkgpu.formats.s3;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stands between a client and an HTTP server on loopback, and spoils the requests that a test
 * picks. Each connection carries one request.
 */
final class FaultyProxy implements AutoCloseable {
    private final ServerSocket listener =
            new ServerSocket(0, 1000, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int serverPort;
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final AtomicLong bodyBytes = new AtomicLong();
    private final AtomicInteger count = new AtomicInteger();
    private volatile String lastHead = "";
    private volatile Rule rule = (number, request) -> Fault.NONE;

    enum Fault {
        NONE,
        THROTTLE,
        DENY,
        DROP,
        CUT_BODY,
        EMPTY_BODY
    }

    /** Runs on the request's own thread, so it may delay it. */
    interface Rule {
        Fault decide(int number, String request) throws Exception;
    }

    FaultyProxy(int serverPort) throws IOException {
        this.serverPort = serverPort;
        threads.submit(
                () -> {
                    while (true) {
                        Socket client = listener.accept();
                        threads.submit(() -> serve(client));
                    }
                });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Also forgets what has passed. */
    void follow(Rule next) {
        rule = next;
        requests.clear();
        bodyBytes.set(0);
        count.set(0);
    }

    /** The first lines of the requests. */
    List<String> requests() {
        return requests;
    }

    /** The headers of the latest request. */
    String lastHead() {
        return lastHead;
    }

    long bodyBytes() {
        return bodyBytes.get();
    }

    private Void serve(Socket client) throws Exception {
        try (client) {
            String head = readHead(client.getInputStream());
            String request = head.lines().findFirst().orElseThrow();
            requests.add(request);
            lastHead = head;
            Fault fault = rule.decide(count.getAndIncrement(), request);
            if (fault == Fault.THROTTLE) {
                refuse(client, "503 Slow Down", "SlowDown");
            } else if (fault == Fault.DENY) {
                refuse(client, "403 Forbidden", "AccessDenied");
            } else if (fault != Fault.DROP) {
                forward(head, client, fault);
            }
        }
        return null;
    }

    private static void refuse(Socket client, String status, String code) throws IOException {
        String error =
                "<Error><Code>" + code + "</Code><Message>The test says so.</Message></Error>";
        write(
                client,
                "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
                        .formatted(status, error.length(), error));
    }

    private void forward(String head, Socket client, Fault fault) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            write(server, head.replaceFirst("(?i)Connection: .*", "Connection: close"));
            write(client, readHead(server.getInputStream()));
            byte[] body = server.getInputStream().readAllBytes();
            int length =
                    fault == Fault.NONE
                            ? body.length
                            : fault == Fault.CUT_BODY ? body.length / 2 : 0;
            bodyBytes.addAndGet(length);
            client.getOutputStream().write(body, 0, length);
        }
    }

    private static String readHead(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }

    private static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
