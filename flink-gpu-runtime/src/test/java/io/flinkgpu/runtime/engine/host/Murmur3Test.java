package io.flinkgpu.runtime.engine.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Murmur3Test {
    @ParameterizedTest
    @CsvSource({
        "'', 00000000",
        "a, 3c2569b2",
        "abc, b3dd93fa",
        "test, ba6bd213",
        "hello, 248bfa47",
        "The quick brown fox jumps over the lazy dog, 2e4ff723"
    })
    void givesTheHashesOfTheReferenceAlgorithm(String text, String hash) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        try (BufferAllocator allocator = new RootAllocator();
                RawBuffer buffer = RawBuffer.allocate(allocator, bytes.length + 1L)) {
            buffer.copyFrom(bytes, 0, 1, bytes.length);
            assertThat(Murmur3.hash(buffer, 1, bytes.length))
                    .isEqualTo(HexFormat.fromHexDigits(hash));
        }
    }
}
