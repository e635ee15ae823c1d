package io.flinkgpu.shuffle.remote.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.flinkgpu.GpuOptions.Transport;
import io.flinkgpu.runtime.testing.TestContext;
import io.flinkgpu.shuffle.UcxAssumption;
import io.flinkgpu.shuffle.remote.format.cudf.PackedTables;
import io.flinkgpu.shuffle.transport.ucx.UcxTransport;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class UcxFetchTest extends FetchContract {
    @BeforeEach
    void needsUcx() {
        UcxAssumption.assumeUcx();
    }

    @Override
    Transport kind() {
        return Transport.UCX;
    }

    @Override
    Node.Opener opener() {
        return (listening, responder) -> new UcxTransport(listening, () -> {}, responder);
    }

    /** Compiled code finds a null by the signal that UCX would otherwise catch. */
    @Test
    void aNullPointerIsStillAnException() throws IOException {
        node();
        int caught = 0;
        for (int i = 1; i <= 1_000_000; i++) {
            try {
                length(i % 250_000 == 0 ? null : "text");
            } catch (NullPointerException e) {
                caught++;
            }
        }
        assertThat(caught).isEqualTo(4);
    }

    private static int length(String text) {
        return text.length();
    }

    @Test
    @Tag("gpu")
    void cudfBlocksGoDeviceToDevice() throws IOException {
        TestContext.assumeGpu();
        Node.Opener onDevice =
                (listening, responder) ->
                        new UcxTransport(listening, () -> PackedTables.bindThread(0), responder);
        Node holder =
                scope.own(new Node(kind(), onDevice, TestContext.cudf(), Node.formats(), PATIENT));
        Node reader =
                scope.own(new Node(kind(), onDevice, TestContext.cudf(), Node.formats(), PATIENT));
        scope.own(holder::stop);
        assumeTrue(holder.transport.reachesDevice(), "Needs a UCX with CUDA support");
        for (List<List<Object>> rows : List.of(Node.rows(0, 1, 0), Node.rows(0, 60_000, 1000))) {
            assertThat(reader.fetch(holder.store(rows))).isEqualTo(rows);
        }
        FetchStatistics traffic = reader.fetcher.traffic();
        assertThat(traffic.deviceBytes()).isPositive().isEqualTo(traffic.ucxBytes());
    }
}
