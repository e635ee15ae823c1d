package io.flinkgpu.formats.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The GPU's route without a GPU. */
class CheckedOddCsvTest extends OddCsvContract {
    @ParameterizedTest
    @MethodSource("oddRows")
    void readsOddRowsAtEveryPlaceAroundTheEndOfALoad(String odd, int rows, String options)
            throws IOException {
        for (int shift = -1; shift <= odd.length() + 1; shift++) {
            byte[] text = odd.getBytes(UTF_8);
            write(
                    (ofLength(4096 - shift) + odd + ofLength(4096 + shift - text.length))
                            .getBytes(UTF_8));
            hostRows = 0;
            assertThat(assertSame(csv(options))).isEqualTo(2 * 281 + rows);
            assertThat(hostRows).as("shifted by " + shift).isEqualTo(rows);
        }
    }

    /** Always 281 plain rows. */
    private static String ofLength(int bytes) {
        String most = plain(280);
        return most + "0,x," + "y".repeat(bytes - most.length() - 5) + "\n";
    }
}
