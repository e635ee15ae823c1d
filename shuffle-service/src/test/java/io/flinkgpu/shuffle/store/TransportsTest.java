package io.flinkgpu.shuffle.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.shuffle.UcxAssumption;
import io.flinkgpu.shuffle.remote.fetch.PeerRoute;
import io.flinkgpu.shuffle.remote.protocol.PeerAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TransportsTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final String HOST = LOOPBACK.getHostAddress();

    private final Configuration config = new Configuration();

    @Test
    void autoTakesUcxWhereBothSidesHaveIt() throws IOException {
        UcxAssumption.assumeUcx();
        try (Transports transports = start()) {
            assertThat(transports.routesTo(transports.self(HOST)))
                    .extracting(PeerRoute::kind)
                    .containsExactly(Transport.UCX, Transport.TCP);
            assertThat(transports.routesTo(new PeerAddress(HOST, 1, 0)))
                    .extracting(PeerRoute::kind)
                    .containsExactly(Transport.TCP);
        }
    }

    @Test
    void withInternalTlsUcxNeedsAnOptIn() throws IOException {
        config.set(SecurityOptions.SSL_INTERNAL_ENABLED, true)
                .set(NettyShuffleEnvironmentOptions.DATA_SSL_ENABLED, false);
        try (Transports transports = start()) {
            assertThat(transports.self(HOST).ucxPort()).isZero();
        }
        config.set(GpuOptions.SHUFFLE_TRANSPORT, Transport.UCX);
        assertThatThrownBy(this::start)
                .hasMessageContaining(GpuOptions.SHUFFLE_PLAINTEXT_UCX.key());

        UcxAssumption.assumeUcx();
        config.set(GpuOptions.SHUFFLE_PLAINTEXT_UCX, true);
        try (Transports transports = start()) {
            assertThat(transports.self(HOST).tcpPort()).isZero();
            assertThat(transports.self(HOST).ucxPort()).isPositive();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TCP", "UCX"})
    void listensOnlyWithinThePortRange(Transport transport) throws IOException {
        if (transport == Transport.UCX) {
            UcxAssumption.assumeUcx();
        }
        config.set(GpuOptions.SHUFFLE_TRANSPORT, transport);
        int port;
        try (Transports first = start()) {
            port = first.routesTo(first.self(HOST)).get(0).address().getPort();
            config.set(GpuOptions.SHUFFLE_PORT, String.valueOf(port));
            assertThatThrownBy(this::start).hasMessageContaining(GpuOptions.SHUFFLE_PORT.key());
        }
        try (Transports second = start()) {
            assertThat(second.routesTo(second.self(HOST)).get(0).address().getPort())
                    .isEqualTo(port);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "data.port, 0, gpu.shuffle.transport, auto, false",
        "data.bind-port, 0, gpu.shuffle.transport, auto, false",
        "data.port, 6121, gpu.shuffle.transport, auto, true",
        "data.bind-port, 6121-6130, gpu.shuffle.transport, tcp, true",
        "data.port, 6121, gpu.shuffle.transport, ucx, false",
        "data.port, 6121, gpu.shuffle.port, 0, false"
    })
    void aPinnedDataPortIsSharedUnlessTheOptionsAskForOthers(
            String flinks, String ports, String ours, String value, boolean shared) {
        config.setString("taskmanager." + flinks, ports);
        config.setString("taskmanager." + ours, value);
        assertThat(Transports.sharesDataPort(config)).isEqualTo(shared);
    }

    @Test
    void compressesOnThisMachineOnlyWhenAsked() throws IOException {
        config.set(GpuOptions.SHUFFLE_TRANSPORT, Transport.TCP);
        try (Transports transports = start()) {
            assertThat(transports.routesTo(transports.self(HOST)).get(0).compress()).isFalse();
            assertThatThrownBy(() -> transports.routesTo(new PeerAddress(HOST, 0, 1)))
                    .hasMessageContaining(GpuOptions.SHUFFLE_TRANSPORT.key());
        }
        config.setString("taskmanager.network.compression.codec", "LZ4");
        try (Transports transports = start()) {
            assertThat(transports.routesTo(transports.self(HOST)).get(0).compress()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"port, many", "port, 70000", "port, 20-10", "timeout, 0 s"})
    void namesAnOptionThatIsWrong(String option, String value) {
        config.setString("taskmanager.gpu.shuffle." + option, value);
        assertThatThrownBy(this::start)
                .isInstanceOf(IllegalConfigurationException.class)
                .hasMessageContaining("taskmanager.gpu.shuffle." + option);
    }

    private Transports start() throws IOException {
        return new Transports(
                config,
                Transports.listening(config, LOOPBACK),
                (request, reachesDevice) -> new CompletableFuture<>(),
                null);
    }
}
