package io.flinkgpu.formats.arrow;

import static org.apache.flink.util.Preconditions.checkState;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.BufferLayout.BufferType;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Checks that the parts of an Arrow record batch agree: the counts of rows and NULLs that its
 * header states, the sizes of its buffers, and the vectors that they are loaded into. A mismatch is
 * an {@link IllegalStateException}.
 */
final class RecordBatchLayout {
    private record Node(FieldVector vector, ArrowFieldNode stated, boolean hasValidity) {}

    private final List<Node> nodes = new ArrayList<>();
    private final Iterator<ArrowFieldNode> statedNodes;
    private final Iterator<ArrowBuf> buffers;
    private final Iterator<Long> viewBufferCounts;
    private final boolean compressed;
    private double bufferBytes;

    /** Checks the sizes of the buffers. Call it before the batch is loaded into the columns. */
    RecordBatchLayout(List<FieldVector> columns, ArrowRecordBatch batch) {
        this.statedNodes = batch.getNodes().iterator();
        this.buffers = batch.getBuffers().iterator();
        this.viewBufferCounts = batch.getVariadicBufferCounts().iterator();
        this.compressed =
                batch.getBodyCompression().getCodec() != NoCompressionCodec.COMPRESSION_TYPE;
        for (FieldVector column : columns) {
            checkState(
                    addTree(column) == batch.getLength(),
                    "The column %s and its batch differ in their number of rows",
                    column.getName());
        }
    }

    /** Adds a vector and its children, in the order of the file, and gives its stated length. */
    private int addTree(FieldVector vector) {
        ArrowFieldNode stated = statedNodes.next();
        ArrowType type = vector.getField().getType();
        List<BufferLayout> layouts = TypeLayout.getTypeLayout(type).getBufferLayouts();
        List<BufferType> kinds = layouts.stream().map(BufferLayout::getType).toList();
        for (BufferLayout layout : layouts) {
            long bytes = nextBufferBytes();
            boolean optional =
                    layout.getType() == BufferType.VALIDITY
                            ? stated.getNullCount() == 0 && bytes == 0
                            : layout.getType() == BufferType.DATA
                                    && kinds.contains(BufferType.OFFSET);
            checkState(
                    optional || bytes >= neededBytes(type, layout, stated.getLength()),
                    "A buffer of %s is too short for its values",
                    vector.getName());
        }
        if (vector instanceof BaseVariableWidthViewVector) {
            for (long left = viewBufferCounts.next(); left > 0; left--) {
                nextBufferBytes();
            }
        }
        nodes.add(new Node(vector, stated, kinds.contains(BufferType.VALIDITY)));
        vector.getChildrenFromFields().forEach(this::addTree);
        return stated.getLength();
    }

    private static long neededBytes(ArrowType type, BufferLayout layout, long values) {
        boolean endsWithOffset =
                layout.getType() == BufferType.OFFSET
                        && values > 0
                        && !(type instanceof ArrowType.Union
                                || type instanceof ArrowType.ListView
                                || type instanceof ArrowType.LargeListView);
        // Arrow's layouts misstate the widths of views and of a union's type ids.
        long bits =
                switch (layout.getType()) {
                    case VIEWS -> BaseVariableWidthViewVector.ELEMENT_SIZE * Byte.SIZE;
                    case TYPE -> Byte.SIZE;
                    default -> layout.getTypeBitWidth();
                };
        return ((endsWithOffset ? values + 1 : values) * bits + Byte.SIZE - 1) / Byte.SIZE;
    }

    /** A compressed buffer starts with its decompressed size, or with -1 if the rest is plain. */
    private long nextBufferBytes() {
        ArrowBuf buffer = buffers.next();
        long bytes = buffer.readableBytes();
        if (compressed && bytes > 0) {
            bytes = buffer.getLong(0) == -1 ? bytes - Long.BYTES : buffer.getLong(0);
        }
        bufferBytes += Math.max(0, bytes);
        return bytes;
    }

    /** The size of all buffers once they are decompressed. */
    double bufferBytes() {
        return bufferBytes;
    }

    /** Checks that loading has not grown a vector, and that each has the stated number of NULLs. */
    void checkLoadedVectors() {
        for (Node node : nodes) {
            FieldVector vector = node.vector();
            int length = node.stated().getLength();
            checkState(
                    vector.getValueCount() <= length,
                    "%s has fewer values than its parent needs",
                    vector.getName());
            checkState(
                    !node.hasValidity()
                            || BitVectorHelper.getNullCount(vector.getValidityBuffer(), length)
                                    == node.stated().getNullCount(),
                    "%s does not have the stated number of NULLs",
                    vector.getName());
        }
    }
}
