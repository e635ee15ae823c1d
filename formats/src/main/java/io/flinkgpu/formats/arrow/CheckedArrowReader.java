package io.flinkgpu.formats.arrow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/**
 * Arrow's file reader, made to refuse a damaged record batch. By itself it grows every vector to
 * the stated number of rows, so one damaged byte could add NULLs or take all of a machine's memory.
 */
final class CheckedArrowReader extends ArrowFileReader {
    /** Arrow rounds buffers up, and adds validity bits. */
    private static final int GROWTH = 8;

    private static final long SPARE_BYTES = 64 << 20;

    /**
     * @param allocator serves only this reader, which sets its limit
     */
    CheckedArrowReader(SeekableByteChannel file, BufferAllocator allocator) {
        super(file, allocator, CommonsCompressionFactory.INSTANCE);
    }

    @Override
    protected void loadRecordBatch(ArrowRecordBatch batch) {
        try {
            load(
                    new RecordBatchLayout(getVectorSchemaRoot().getFieldVectors(), batch),
                    () -> super.loadRecordBatch(batch));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected void loadDictionary(ArrowDictionaryBatch batch) {
        Dictionary dictionary =
                requireNonNull(
                        dictionaries.get(batch.getDictionaryId()),
                        "A dictionary is not in the schema");
        load(
                new RecordBatchLayout(List.of(dictionary.getVector()), batch.getDictionary()),
                () -> super.loadDictionary(batch));
    }

    private void load(RecordBatchLayout layout, Runnable loading) {
        allocator.setLimit(
                (long)
                        (GROWTH * (allocator.getAllocatedMemory() + layout.bufferBytes())
                                + SPARE_BYTES));
        try {
            loading.run();
        } finally {
            allocator.setLimit(Long.MAX_VALUE);
        }
        layout.checkLoadedVectors();
    }
}
