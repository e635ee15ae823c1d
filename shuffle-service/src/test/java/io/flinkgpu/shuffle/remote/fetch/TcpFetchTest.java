package io.flinkgpu.shuffle.remote.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.compat.netty.TcpTransport;
import io.flinkgpu.shuffle.InternalTls;
import io.flinkgpu.shuffle.transport.Chunk;
import io.flinkgpu.shuffle.transport.ChunkPool;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TcpFetchTest extends FetchContract {
    private Configuration config = new Configuration();

    @Override
    Transport kind() {
        return Transport.TCP;
    }

    @Override
    Node.Opener opener() {
        return (listening, responder) -> new TcpTransport(listening, config, responder);
    }

    @Test
    void hangsUpOnAnotherProtocolAndOnAHugeRequest() throws IOException {
        Node holder = node();
        byte[] huge = ByteBuffer.allocate(8).putInt(0x4647_5301).putInt(Integer.MAX_VALUE).array();
        for (byte[] opening :
                List.of("GET / HTTP/1.1\r\n".getBytes(StandardCharsets.UTF_8), huge)) {
            try (Socket socket =
                    new Socket(holder.address().getAddress(), holder.address().getPort())) {
                socket.getOutputStream().write(opening);
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
        }
    }

    @Test
    void runningOutOfMemoryWhileReceivingIsNotThePeersFault() throws IOException {
        Node holder = node();
        Node reader = node();
        Chunk.Memory exhausted =
                (Chunk.Memory)
                        Proxy.newProxyInstance(
                                getClass().getClassLoader(),
                                new Class<?>[] {Chunk.Memory.class},
                                (proxy, method, arguments) -> {
                                    throw new OutOfMemoryError("Direct buffer memory");
                                });
        Chunk target = new ChunkPool(() -> exhausted, 1).take();

        assertThatThrownBy(() -> reader.transport.call(holder.address(), new byte[] {9}, target))
                .isInstanceOf(IllegalStateException.class)
                .hasRootCauseInstanceOf(OutOfMemoryError.class);
    }

    @Test
    void withFlinksInternalTlsOnlyAPeerWithTheCertificateIsServed(@TempDir Path folder)
            throws Exception {
        Node plain = node();
        config = InternalTls.withNewKey(folder.resolve("stranger.p12"));
        Node stranger = node();
        config = InternalTls.withNewKey(folder.resolve("cluster.p12"));
        List<List<Object>> rows = Node.rows(0, 6000, 1000);
        RemoteBlock block = node().store(rows);

        assertThat(node().fetch(block)).isEqualTo(rows);
        assertLost(() -> plain.fetch(block), "tcp to ");
        assertLost(() -> stranger.fetch(block), "tcp to ");
    }
}
