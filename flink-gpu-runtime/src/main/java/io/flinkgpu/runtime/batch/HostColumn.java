package io.flinkgpu.runtime.batch;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;
import static org.apache.flink.util.Preconditions.checkState;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A column in host memory: Arrow buffers in Arrow's layout, except that a boolean takes a byte, as
 * in cuDF. The bytes under a NULL are unspecified; a NULL string or list has no length, and the
 * fields of a NULL row are NULL.
 */
@Internal
public final class HostColumn implements Column {
    private final LogicalType type;
    private final PhysicalType physicalType;
    private final int rowCount;
    private final @Nullable ArrowBuf validity;
    private final @Nullable ArrowBuf offsets;
    private final @Nullable ArrowBuf data;
    private final List<HostColumn> children;
    private final AtomicInteger references = new AtomicInteger(1);

    /**
     * Takes over the buffers, which may be longer than needed.
     *
     * @param validity a bit a row, lowest first, set where there is a value; null if all have one
     * @param offsets for {@link PhysicalType#BYTES} only: rowCount + 1 integers, starting at 0
     */
    public HostColumn(
            LogicalType type,
            int rowCount,
            @Nullable ArrowBuf validity,
            @Nullable ArrowBuf offsets,
            ArrowBuf data) {
        this(type, rowCount, validity, offsets, data, List.of());
    }

    private HostColumn(
            LogicalType type,
            int rowCount,
            @Nullable ArrowBuf validity,
            @Nullable ArrowBuf offsets,
            @Nullable ArrowBuf data,
            List<HostColumn> children) {
        this.type = type;
        this.physicalType = PhysicalType.of(type);
        this.rowCount = rowCount;
        this.validity = validity;
        this.offsets = offsets;
        this.data = data;
        this.children = List.copyOf(children);
        checkArgument(
                (offsets != null) == physicalType.hasOffsets(),
                "Offsets go with strings and lists only");
        checkArgument(
                children.size() == PhysicalType.childTypes(type).size(),
                "A column of %s cannot have %s children",
                type,
                children.size());
        for (HostColumn child : children) {
            checkArgument(
                    child.rowCount == (offsets == null ? rowCount : lastOffset()),
                    "A child of a column of %s has the wrong length",
                    type);
        }
    }

    /** An array, map or multiset. It takes over the buffers and the elements. */
    public static HostColumn list(
            LogicalType type,
            int rowCount,
            @Nullable ArrowBuf validity,
            ArrowBuf offsets,
            HostColumn elements) {
        return new HostColumn(type, rowCount, validity, offsets, null, List.of(elements));
    }

    /** A row. It takes over the buffer and the fields. */
    public static HostColumn struct(
            LogicalType type, int rowCount, @Nullable ArrowBuf validity, List<HostColumn> fields) {
        return new HostColumn(type, rowCount, validity, null, null, fields);
    }

    @Override
    public LogicalType type() {
        return type;
    }

    public PhysicalType physicalType() {
        return physicalType;
    }

    @Override
    public int rowCount() {
        return rowCount;
    }

    public @Nullable ArrowBuf validity() {
        return validity;
    }

    public ArrowBuf offsets() {
        return requireNonNull(offsets, "Only strings and lists have offsets");
    }

    public ArrowBuf data() {
        return requireNonNull(data, "A nested column has its data in its children");
    }

    /**
     * Borrowed. They have the types of {@link PhysicalType#childTypes}, or ones that are stored
     * alike.
     */
    public List<HostColumn> children() {
        return children;
    }

    /** The bytes of {@link #data()} that are in use. */
    public long dataLength() {
        return physicalType == PhysicalType.BYTES
                ? lastOffset()
                : (long) rowCount * physicalType.width();
    }

    private int lastOffset() {
        return offsets().getInt((long) rowCount * Integer.BYTES);
    }

    @Override
    public long byteSize() {
        return dataLength()
                + children.stream().mapToLong(HostColumn::byteSize).sum()
                + (validity == null ? 0 : (rowCount + 7L) / 8)
                + (offsets == null ? 0 : (rowCount + 1L) * Integer.BYTES);
    }

    @Override
    public HostColumn retain() {
        checkState(references.getAndIncrement() > 0, "The column is closed");
        return this;
    }

    @Override
    public void close() {
        int left = references.decrementAndGet();
        checkState(left >= 0, "The column was closed too often");
        if (left == 0) {
            children.forEach(HostColumn::close);
            if (data != null) {
                data.close();
            }
            if (validity != null) {
                validity.close();
            }
            if (offsets != null) {
                offsets.close();
            }
        }
    }
}
