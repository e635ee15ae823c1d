package io.flinkgpu.runtime.batch.row;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.runtime.batch.ColumnTooLongException;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.buffer.RawBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Builds one {@link HostColumn} from one field of Flink's rows. Its {@link BatchWriter} counts the
 * rows and makes room for them, once for all columns. Rows are written in their order.
 *
 * <p>As in Flink's binary rows, a NULL is kept even where the type is NOT NULL, and a decimal
 * contributes its unscaled value whatever its own precision and scale.
 */
@Internal
public final class ColumnWriter implements AutoCloseable {
    private static final int FIRST_STRING_BYTES = 64;

    private final LogicalType type;
    private final BufferAllocator allocator;
    private final Source source;
    private final int width;
    private final int precision;
    private final int scale;
    private final boolean hasOffsets;
    private final @Nullable OpaqueValues opaque;
    private final @Nullable ChildWriters children;

    private RawBuffer validity = RawBuffer.empty();
    private RawBuffer offsets = RawBuffer.empty();
    private RawBuffer data = RawBuffer.empty();
    private int expectedStringBytes = FIRST_STRING_BYTES;
    private int capacity;

    /** The bytes of all strings so far, or the elements of all lists. */
    private int end;

    /** The getter of {@link RowData} that serves a type. */
    private enum Source {
        BOOLEAN,
        BYTE,
        SHORT,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        DECIMAL,
        TIMESTAMP,
        STRING,
        BINARY,
        NESTED,
        OPAQUE;

        static Source of(LogicalType type) {
            if (PhysicalType.isOpaque(type)) {
                return OPAQUE;
            }
            boolean decimal = type.is(LogicalTypeRoot.DECIMAL);
            return switch (PhysicalType.of(type)) {
                case INT8 -> type.is(LogicalTypeRoot.BOOLEAN) ? BOOLEAN : BYTE;
                case INT16 -> SHORT;
                case INT32 -> INT;
                case INT64 -> decimal ? DECIMAL : LONG;
                case INT128 -> decimal ? DECIMAL : TIMESTAMP;
                case FLOAT32 -> FLOAT;
                case FLOAT64 -> DOUBLE;
                case BYTES -> type.is(LogicalTypeFamily.CHARACTER_STRING) ? STRING : BINARY;
                case LIST, STRUCT -> NESTED;
            };
        }
    }

    /** Allocates nothing yet. */
    ColumnWriter(LogicalType type, BufferAllocator allocator) {
        this.type = type;
        this.allocator = allocator;
        this.source = Source.of(type);
        this.opaque = source == Source.OPAQUE ? new OpaqueValues(type) : null;
        this.children = source == Source.NESTED ? new ChildWriters(type, allocator) : null;
        this.width = PhysicalType.of(type).width();
        this.hasOffsets = PhysicalType.of(type).hasOffsets();
        boolean precise = source == Source.DECIMAL || source == Source.TIMESTAMP;
        this.precision = precise ? LogicalTypeChecks.getPrecision(type) : 0;
        this.scale = type instanceof DecimalType decimal ? decimal.getScale() : 0;
    }

    public void write(int at, RowData row, int field) {
        if (row.isNullAt(field)) {
            writeNull(at);
            return;
        }
        switch (source) {
            case BOOLEAN -> writeBoolean(at, row.getBoolean(field));
            case BYTE -> writeByte(at, row.getByte(field));
            case SHORT -> writeShort(at, row.getShort(field));
            case INT -> writeInt(at, row.getInt(field));
            case LONG -> writeLong(at, row.getLong(field));
            case FLOAT -> writeFloat(at, row.getFloat(field));
            case DOUBLE -> writeDouble(at, row.getDouble(field));
            case DECIMAL -> writeDecimal(at, row.getDecimal(field, precision, scale));
            case TIMESTAMP -> writeTimestamp(at, row.getTimestamp(field, precision));
            case STRING -> writeString(at, row.getString(field));
            case BINARY -> writeBinary(at, row.getBinary(field));
            case NESTED ->
                    endValue(at, requireNonNull(children).write(hasOffsets ? end : at, row, field));
            case OPAQUE -> writeBinary(at, requireNonNull(opaque).encode(row, field));
        }
    }

    /**
     * {@link #write} as a Java statement, over the variables of these names and {@code at}.
     *
     * @param binaryFields names the {@link BinaryFields} of a row that has them
     */
    String writeAsCode(String writer, String row, @Nullable String binaryFields, int field) {
        if (source == Source.OPAQUE || source == Source.NESTED) {
            return writer + ".write(at, " + row + ", " + field + ");";
        }
        String direct = binaryFields == null ? null : writeBinaryFieldAsCode();
        return String.format(
                Locale.ROOT,
                "if (%2$s.isNullAt(%3$d)) { %1$s.writeNull(at); } else { "
                        + (direct == null ? writeValueAsCode() : direct)
                        + "; }",
                writer,
                direct == null ? row : binaryFields,
                field);
    }

    /** A format for the writer, the row and the field's number. */
    private String writeValueAsCode() {
        String kind = source.name().charAt(0) + source.name().substring(1).toLowerCase(Locale.ROOT);
        String arguments =
                switch (source) {
                    case DECIMAL -> ", " + precision + ", " + scale;
                    case TIMESTAMP -> ", " + precision;
                    default -> "";
                };
        return "%1$s.write" + kind + "(at, %2$s.get" + kind + "(%3$d" + arguments + "))";
    }

    /** The same with {@link BinaryFields} for the row, or null if only the row can give it. */
    private @Nullable String writeBinaryFieldAsCode() {
        String asLong = "%1$s.writeLong(at, %2$s.getLong(%3$d))";
        return switch (source) {
            case INT, FLOAT -> "%1$s.writeInt(at, %2$s.getInt(%3$d))";
            case LONG, DOUBLE -> asLong;
            case DECIMAL -> width == Long.BYTES && DecimalData.isCompact(precision) ? asLong : null;
            case TIMESTAMP ->
                    TimestampData.isCompact(precision)
                            ? "%1$s.writeMilliseconds(at, %2$s.getLong(%3$d))"
                            : null;
            case STRING -> "%2$s.writeString(%3$d, %1$s, at)";
            default -> null;
        };
    }

    public void writeNull(int at) {
        if (validity.size() == 0) {
            growValidity(capacity);
        }
        validity.clearBit(at);
        switch (width) {
            case 0 -> endValue(at, children == null ? 0 : children.writeNull(at));
            case Byte.BYTES -> writeByte(at, (byte) 0);
            case Short.BYTES -> writeShort(at, (short) 0);
            case Integer.BYTES -> writeInt(at, 0);
            case Long.BYTES -> writeLong(at, 0);
            default -> putWide(at, 0, 0);
        }
    }

    public void writeBoolean(int at, boolean value) {
        data.putByte(at, (byte) (value ? 1 : 0));
    }

    public void writeByte(int at, byte value) {
        data.putByte(at, value);
    }

    public void writeShort(int at, short value) {
        data.putShort(at, value);
    }

    public void writeInt(int at, int value) {
        data.putInt(at, value);
    }

    public void writeLong(int at, long value) {
        data.putLong(at, value);
    }

    public void writeFloat(int at, float value) {
        data.putInt(at, Float.floatToRawIntBits(value));
    }

    public void writeDouble(int at, double value) {
        data.putLong(at, Double.doubleToRawLongBits(value));
    }

    public void writeDecimal(int at, @Nullable DecimalData value) {
        if (value == null) {
            writeNull(at);
        } else if (width == Long.BYTES) {
            data.putLong(at, value.toUnscaledLong());
        } else if (value.isCompact()) {
            putWide(at, value.toUnscaledLong(), value.toUnscaledLong() >> (Long.SIZE - 1));
        } else {
            putWideDecimal(at, value.toBigDecimal());
        }
    }

    public void writeTimestamp(int at, @Nullable TimestampData value) {
        if (value == null) {
            writeNull(at);
        } else {
            putTimestamp(at, value.getMillisecond(), value.getNanoOfMillisecond());
        }
    }

    /** A timestamp. */
    public void writeMilliseconds(int at, long value) {
        putTimestamp(at, value, 0);
    }

    /** A string that is the lowest bytes of a word. */
    void writeWord(int at, long word, int length) {
        reserveString(length);
        data.putWord(end, length, word);
        endString(at, length);
    }

    void writeBytes(int at, MemorySegment segment, int offset, int length) {
        reserveString(length);
        data.copyFrom(segment, offset, end, length);
        endString(at, length);
    }

    public void writeString(int at, StringData value) {
        BinarySection bytes = ((BinaryStringData) value).getBinarySection();
        if (bytes == null) {
            writeBinary(at, value.toString().getBytes(StandardCharsets.UTF_8));
        } else if (bytes.getSegments().length == 1) {
            writeBytes(at, bytes.getSegments()[0], bytes.getOffset(), bytes.getSizeInBytes());
        } else {
            writeBinary(at, value.toBytes());
        }
    }

    public void writeBinary(int at, byte[] value) {
        reserveString(value.length);
        data.copyFrom(value, 0, end, value.length);
        endString(at, value.length);
    }

    /** Makes room for so many rows in all. If that fails, there is as much as before. */
    void grow(int rows) {
        if (rows <= capacity) {
            return;
        }
        if (validity.size() > 0) {
            growValidity(rows);
        }
        if (hasOffsets) {
            offsets = offsets.grow(allocator, (rows + 1L) * Integer.BYTES);
            offsets.putInt(0, 0);
        } else if (children != null) {
            children.grow(rows);
        } else {
            data = data.grow(allocator, (long) rows * width);
        }
        capacity = rows;
    }

    /** Forgets what was written from this row on, if anything. */
    void undo(int from) {
        if (from >= capacity) {
            return;
        }
        for (int row = from; validity.size() > 0 && row < capacity; row++) {
            validity.setBit(row);
        }
        if (hasOffsets) {
            end = offsets.getInt(from);
        }
        if (children != null) {
            children.undo(childRows(from));
        }
    }

    /** Makes sure that {@link #take} cannot fail. */
    void prepareTake() {
        if (hasOffsets && offsets.size() == 0) {
            offsets = RawBuffer.filled(allocator, Integer.BYTES, 0);
        }
        if (children != null) {
            children.prepareTake();
        }
    }

    /** The values so far, which the caller closes. The writer starts again, with no room. */
    HostColumn take(int rowCount) {
        ArrowBuf bits = validity.takeIfOwned();
        HostColumn column;
        if (children == null) {
            ArrowBuf values = data.takeIfOwned();
            column =
                    new HostColumn(
                            type,
                            rowCount,
                            bits,
                            offsets.takeIfOwned(),
                            values == null ? allocator.getEmpty() : values);
        } else if (hasOffsets) {
            column =
                    HostColumn.list(
                            type, rowCount, bits, offsets.take(), children.take(end).get(0));
        } else {
            column = HostColumn.struct(type, rowCount, bits, children.take(rowCount));
        }
        expectedStringBytes = withSlack(end, FIRST_STRING_BYTES);
        close();
        return column;
    }

    /** Drops what was written. */
    @Override
    public void close() {
        validity.close();
        offsets.close();
        data.close();
        if (children != null) {
            children.close();
        }
        capacity = 0;
        end = 0;
    }

    int width() {
        return width;
    }

    /** The bytes of the values and offsets of so many rows, which are all that were written. */
    long byteSize(int rows) {
        long own = (long) rows * (hasOffsets ? Integer.BYTES : width);
        return own + (children == null ? end : children.byteSize(childRows(rows)));
    }

    /** The writers of a nested column's children. */
    ChildWriters children() {
        return requireNonNull(children);
    }

    private int childRows(int rows) {
        return hasOffsets ? end : rows;
    }

    /** What to expect of the next batch, after one of this size. */
    static int withSlack(int count, int least) {
        return (int) Math.min(Math.max(least, count + count / 8L), Integer.MAX_VALUE);
    }

    private void putWideDecimal(int at, BigDecimal value) {
        if (value.precision() > precision) {
            // Flink's binary row stores such a value and reads it back as null.
            writeNull(at);
            return;
        }
        BigInteger unscaled = value.unscaledValue();
        long low = unscaled.longValue();
        boolean narrow = unscaled.bitLength() < Long.SIZE;
        putWide(
                at,
                low,
                narrow ? low >> (Long.SIZE - 1) : unscaled.shiftRight(Long.SIZE).longValue());
    }

    private void putTimestamp(int at, long milliseconds, int nanoseconds) {
        long whole = milliseconds * Int128Values.NANOS_PER_MILLISECOND;
        long low = whole + nanoseconds;
        long high = Math.multiplyHigh(milliseconds, Int128Values.NANOS_PER_MILLISECOND);
        putWide(at, low, Long.compareUnsigned(low, whole) < 0 ? high + 1 : high);
    }

    private void putWide(int at, long low, long high) {
        data.putLong(2L * at, low);
        data.putLong(2L * at + 1, high);
    }

    private void endString(int at, int length) {
        end += length;
        offsets.putInt(at + 1L, end);
    }

    /** Ends a string or a list of this length. A row has no offsets. */
    private void endValue(int at, int length) {
        if (hasOffsets) {
            endString(at, length);
        }
    }

    private void reserveString(int length) {
        if ((long) end + length > data.size()) {
            growStrings((long) end + length);
        }
    }

    private void growStrings(long needed) {
        ColumnTooLongException.checkBytes(needed);
        long wanted = Math.max(Math.max(needed, expectedStringBytes), 2 * data.size());
        data = data.grow(allocator, Math.min(wanted, Integer.MAX_VALUE));
    }

    /** Bits are set ahead of the rows, so that only a NULL touches them. */
    private void growValidity(int rows) {
        long before = validity.size();
        validity = validity.grow(allocator, (rows + 7L) / 8);
        validity.fill(before, validity.size() - before, -1);
    }
}
