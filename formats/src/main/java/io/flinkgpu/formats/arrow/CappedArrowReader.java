package io.flinkgpu.formats.arrow;

import java.nio.channels.SeekableByteChannel;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/**
 * Arrow's file reader, with a limit on memory that follows from the size of each record batch.
 * Without it, Arrow grows every vector to the batch's stated number of rows, so one damaged byte
 * could take all of a machine's memory.
 */
final class CappedArrowReader extends ArrowFileReader {
    /** Arrow rounds buffers up, adds validity bits, and copies a dictionary to extend it. */
    private static final int GROWTH = 8;

    private static final long SPARE_BYTES = 64 << 20;

    /**
     * @param allocator serves only this reader, which sets its limit
     */
    CappedArrowReader(SeekableByteChannel file, BufferAllocator allocator) {
        super(file, allocator, CommonsCompressionFactory.INSTANCE);
    }

    @Override
    protected void loadRecordBatch(ArrowRecordBatch batch) {
        capped(batch, () -> super.loadRecordBatch(batch));
    }

    @Override
    protected void loadDictionary(ArrowDictionaryBatch batch) {
        capped(batch.getDictionary(), () -> super.loadDictionary(batch));
    }

    private void capped(ArrowRecordBatch batch, Runnable load) {
        double bytes = allocator.getAllocatedMemory();
        if (batch.getBodyCompression().getCodec() != NoCompressionCodec.COMPRESSION_TYPE) {
            // A compressed buffer starts with its expanded length, or with -1 if it is plain.
            for (ArrowBuf buffer : batch.getBuffers()) {
                bytes += buffer.capacity() < Long.BYTES ? 0 : Math.max(0, buffer.getLong(0));
            }
        }
        allocator.setLimit((long) (GROWTH * bytes + SPARE_BYTES));
        try {
            load.run();
        } finally {
            allocator.setLimit(Long.MAX_VALUE);
        }
    }
}
