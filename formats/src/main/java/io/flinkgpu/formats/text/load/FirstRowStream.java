package io.flinkgpu.formats.text.load;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;
import org.apache.flink.annotation.Internal;

/**
 * An input stream that ends after the first row of some text, or with the text if no row ends in
 * it. It serves rows that are too long for the buffer.
 */
@Internal
public final class FirstRowStream extends InputStream {
    private final InputStream text;
    private final RowEndFinder rowEnd;
    private final LongConsumer found;
    private long length;
    private boolean ended;

    /**
     * Takes over the text.
     *
     * @param found gets the length of the row, if its end is found
     */
    public FirstRowStream(InputStream text, RowEndFinder rowEnd, LongConsumer found) {
        this.text = text;
        this.rowEnd = rowEnd;
        this.found = found;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int wanted) throws IOException {
        int count = ended ? -1 : text.read(target, offset, wanted);
        for (int i = 0; i < count; i++) {
            length++;
            if (rowEnd.isAt(target[offset + i])) {
                ended = true;
                found.accept(length);
                return i + 1;
            }
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
