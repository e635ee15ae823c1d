package io.flinkgpu.formats.text.syntax;

import static java.util.Objects.checkIndex;
import static org.apache.flink.util.Preconditions.checkArgument;

import java.nio.ByteBuffer;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;

/**
 * Fast access to text in native memory, by single bytes or as little-endian numbers. An access
 * checks its bounds and nothing else: through a {@link ByteBuffer}, checking a JSON line takes
 * about a third longer.
 */
@Internal
public final class TextBytes {
    private final ByteBuffer buffer;
    private final long address;
    private final int size;

    /** Borrows the whole of a direct buffer. */
    public TextBytes(ByteBuffer buffer) {
        checkArgument(buffer.isDirect(), "The text is on the heap");
        this.buffer = buffer;
        this.address = MemoryUtil.getByteBufferAddress(buffer);
        this.size = buffer.limit();
    }

    public MemorySegment asSegment() {
        return MemorySegmentFactory.wrapOffHeapMemory(buffer);
    }

    public byte get(int at) {
        return MemoryUtil.getByte(address(at, Byte.BYTES));
    }

    char getChar(int at) {
        return (char) MemoryUtil.getShort(address(at, Character.BYTES));
    }

    int getInt(int at) {
        return MemoryUtil.getInt(address(at, Integer.BYTES));
    }

    public long getLong(int at) {
        return MemoryUtil.getLong(address(at, Long.BYTES));
    }

    public void put(int at, byte value) {
        MemoryUtil.putByte(address(at, Byte.BYTES), value);
    }

    public void putShort(int at, short value) {
        MemoryUtil.putShort(address(at, Short.BYTES), value);
    }

    public void putInt(int at, int value) {
        MemoryUtil.putInt(address(at, Integer.BYTES), value);
    }

    public void putLong(int at, long value) {
        MemoryUtil.putLong(address(at, Long.BYTES), value);
    }

    /** The two ranges may overlap. */
    public void move(int from, int to, int length) {
        buffer.put(to, buffer, from, length);
    }

    private long address(int at, int width) {
        return address + checkIndex(at, size - (width - 1));
    }
}
