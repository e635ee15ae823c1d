package io.flinkgpu.formats.text.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextBytesTest {
    private static final int SIZE = 16;

    private final ByteBuffer around = ByteBuffer.allocateDirect(3 * SIZE);
    private final TextBytes text = new TextBytes(around.slice(SIZE, SIZE));

    @Test
    void numbersAreLittleEndianFromTheStartOfTheSlice() {
        text.putLong(1, 0x0807060504030201L);
        text.move(1, 0, Long.BYTES);

        assertThat(text.getInt(0)).isEqualTo(0x04030201);
        assertThat(around.get(SIZE + 7)).isEqualTo((byte) 8);
    }

    @Test
    void noAccessLeavesTheBounds() {
        Stream.<Map.Entry<Integer, IntConsumer>>of(
                        Map.entry(Byte.BYTES, text::get),
                        Map.entry(Character.BYTES, text::getChar),
                        Map.entry(Integer.BYTES, text::getInt),
                        Map.entry(Long.BYTES, text::getLong),
                        Map.entry(Byte.BYTES, at -> text.put(at, (byte) 1)),
                        Map.entry(Short.BYTES, at -> text.putShort(at, (short) 1)),
                        Map.entry(Integer.BYTES, at -> text.putInt(at, 1)),
                        Map.entry(Long.BYTES, at -> text.putLong(at, 1)))
                .forEach(
                        access -> {
                            int last = SIZE - access.getKey();
                            access.getValue().accept(last);
                            assertThatIndexOutOfBoundsException()
                                    .isThrownBy(() -> access.getValue().accept(last + 1));
                            assertThatIndexOutOfBoundsException()
                                    .isThrownBy(() -> access.getValue().accept(-1));
                        });
    }
}
