package io.flinkgpu.runtime.batch.buffer;

import static java.util.Objects.checkFromIndexSize;
import static java.util.Objects.checkIndex;
import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;
import static org.apache.flink.util.Preconditions.checkState;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow buffer read and written by address, as an array of one primitive type. Every access
 * checks its bounds, but not the buffer's reference count, whose volatile read keeps a loop from
 * being optimized. This is the only class of the host engine and the row views that sees addresses.
 *
 * <p>Single values are indexed in units of their own width, and ranges in bytes. A buffer that was
 * closed or taken has no bytes.
 */
@Internal
public final class RawBuffer implements AutoCloseable {
    private static final int PAIR_BYTES = 2 * Long.BYTES;

    /** Up to here, a few loads and stores cost less than the checks of a bulk copy. */
    private static final int SHORT_COPY_BYTES = 3 * PAIR_BYTES;

    private final long address;
    private long size;
    private @Nullable ArrowBuf owned;

    private RawBuffer(long address, long size, @Nullable ArrowBuf owned) {
        this.address = address;
        this.size = size;
        this.owned = owned;
    }

    /** A buffer with no bytes, which needs no closing. */
    public static RawBuffer empty() {
        return new RawBuffer(0, 0, null);
    }

    /** A view that must not be used once the Arrow buffer is freed. Closing it frees nothing. */
    public static RawBuffer borrow(ArrowBuf buffer) {
        checkState(buffer.refCnt() > 0, "The buffer is freed");
        return new RawBuffer(buffer.memoryAddress(), buffer.capacity(), null);
    }

    /** New memory with unspecified contents, which the caller closes or takes. */
    public static RawBuffer allocate(BufferAllocator allocator, long bytes) {
        ArrowBuf buffer = allocator.buffer(bytes);
        return new RawBuffer(buffer.memoryAddress(), bytes, buffer);
    }

    /** New memory with one value in every byte, which the caller closes or takes. */
    public static RawBuffer filled(BufferAllocator allocator, long bytes, int value) {
        RawBuffer buffer = allocate(allocator, bytes);
        buffer.fill(0, bytes, value);
        return buffer;
    }

    public long size() {
        return size;
    }

    public boolean getBit(int index) {
        return (getByte(index >> 3) & (1 << (index & 7))) != 0;
    }

    public void setBit(int index) {
        putByte(index >> 3, (byte) (getByte(index >> 3) | (1 << (index & 7))));
    }

    public void clearBit(int index) {
        putByte(index >> 3, (byte) (getByte(index >> 3) & ~(1 << (index & 7))));
    }

    public byte getByte(long index) {
        return MemoryUtil.getByte(address + checkIndex(index, size));
    }

    public void putByte(long index, byte value) {
        MemoryUtil.putByte(address + checkIndex(index, size), value);
    }

    public short getShort(long index) {
        return MemoryUtil.getShort(address + (checkIndex(index, size >> 1) << 1));
    }

    public void putShort(long index, short value) {
        MemoryUtil.putShort(address + (checkIndex(index, size >> 1) << 1), value);
    }

    public int getInt(long index) {
        return MemoryUtil.getInt(address + (checkIndex(index, size >> 2) << 2));
    }

    public void putInt(long index, int value) {
        MemoryUtil.putInt(address + (checkIndex(index, size >> 2) << 2), value);
    }

    public long getLong(long index) {
        return MemoryUtil.getLong(address + (checkIndex(index, size >> 3) << 3));
    }

    public void putLong(long index, long value) {
        MemoryUtil.putLong(address + (checkIndex(index, size >> 3) << 3), value);
    }

    /** Up to eight bytes from any offset, as a little-endian number. */
    public long getWord(long offset, int length) {
        long from = range(offset, length);
        if (length > 0 && offset + Long.BYTES <= size) {
            return MemoryUtil.getLong(from) & (-1L >>> (Long.SIZE - length * Byte.SIZE));
        }
        long word = 0;
        for (int i = 0; i < length; i++) {
            word |= (MemoryUtil.getByte(from + i) & 0xFFL) << (i * Byte.SIZE);
        }
        return word;
    }

    /** The reverse of {@link #getWord}. It may overwrite the bytes after them, up to the eighth. */
    public void putWord(long offset, int length, long word) {
        long to = range(offset, length);
        if (offset + Long.BYTES <= size) {
            MemoryUtil.putLong(to, word);
            return;
        }
        for (int i = 0; i < length; i++) {
            MemoryUtil.putByte(to + i, (byte) (word >>> (i * Byte.SIZE)));
        }
    }

    public void fill(long offset, long length, int value) {
        MemoryUtil.setMemory(range(offset, length), length, (byte) value);
    }

    public void copyFrom(RawBuffer source, long from, long offset, long length) {
        MemoryUtil.copyMemory(source.range(from, length), range(offset, length), length);
    }

    public void copyFrom(byte[] source, int from, long offset, int length) {
        checkFromIndexSize(from, length, source.length);
        MemoryUtil.copyToMemory(source, from, range(offset, length), length);
    }

    public void copyFrom(MemorySegment source, int from, long offset, int length) {
        if (length >= Long.BYTES && length <= SHORT_COPY_BYTES) {
            copyWords(source, from, range(offset, length), length);
        } else if (length > 0 && length < Long.BYTES) {
            copyFewBytes(source, from, range(offset, length), length);
        } else {
            copyBulk(source, from, offset, length);
        }
    }

    /** In pieces that may overlap, since a loop costs more to enter than these few words. */
    private static void copyWords(MemorySegment source, int from, long to, int length) {
        if (length <= PAIR_BYTES) {
            copyWord(source, from, to, 0);
            copyWord(source, from, to, length - Long.BYTES);
            return;
        }
        copyPair(source, from, to, 0);
        copyPair(source, from, to, length - PAIR_BYTES);
        if (length > 2 * PAIR_BYTES) {
            copyPair(source, from, to, PAIR_BYTES);
        }
    }

    private static void copyPair(MemorySegment source, int from, long to, int at) {
        copyWord(source, from, to, at);
        copyWord(source, from, to, at + Long.BYTES);
    }

    private static void copyWord(MemorySegment source, int from, long to, int at) {
        MemoryUtil.putLong(to + at, source.getLong(from + at));
    }

    /** From one to seven, in pieces that may overlap. */
    private static void copyFewBytes(MemorySegment source, int from, long to, int length) {
        int last = length - Integer.BYTES;
        if (last >= 0) {
            MemoryUtil.putInt(to, source.getInt(from));
            MemoryUtil.putInt(to + last, source.getInt(from + last));
        } else {
            MemoryUtil.putByte(to, source.get(from));
            MemoryUtil.putByte(to + (length >> 1), source.get(from + (length >> 1)));
            MemoryUtil.putByte(to + length - 1, source.get(from + length - 1));
        }
    }

    private void copyBulk(MemorySegment source, int from, long offset, int length) {
        checkState(!source.isFreed(), "The memory segment is freed");
        if (source.isOffHeap()) {
            checkFromIndexSize(from, length, source.size());
            MemoryUtil.copyMemory(source.getAddress() + from, range(offset, length), length);
        } else {
            copyFrom(source.getArray(), from, offset, length);
        }
    }

    public void copyTo(long offset, byte[] target, int to, int length) {
        checkFromIndexSize(to, length, target.length);
        MemoryUtil.copyFromMemory(range(offset, length), target, to, length);
    }

    public byte[] toArray(long offset, int length) {
        byte[] bytes = new byte[length];
        copyTo(offset, bytes, 0, length);
        return bytes;
    }

    /**
     * Moves the contents to a larger buffer and closes this one, which stays as it is if the
     * allocation fails.
     */
    public RawBuffer grow(BufferAllocator allocator, long bytes) {
        checkArgument(bytes >= size, "A buffer cannot grow smaller");
        RawBuffer larger = allocate(allocator, bytes);
        larger.copyFrom(this, 0, 0, size);
        close();
        return larger;
    }

    /** Hands the memory to the caller, so that closing this frees nothing. */
    public ArrowBuf take() {
        ArrowBuf buffer = requireNonNull(owned, "The buffer owns no memory");
        owned = null;
        size = 0;
        return buffer;
    }

    /** As {@link #take}, but null for a buffer that owns no memory. */
    public @Nullable ArrowBuf takeIfOwned() {
        return owned == null ? null : take();
    }

    @Override
    public void close() {
        size = 0;
        if (owned != null) {
            take().close();
        }
    }

    private long range(long offset, long length) {
        return address + checkFromIndexSize(offset, length, size);
    }
}
