package io.flinkgpu.formats.sink.encoding;

import io.flinkgpu.runtime.batch.Batch;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;

/**
 * Turns a batch of the task's engine into a whole file. It keeps no state, so a call can be
 * retried.
 */
@Internal
public interface FileEncoder {
    /**
     * @param batch has every column of the table, partition keys included, and at least one row
     * @throws DeclinedException if Flink's writer must take these rows
     */
    Encoded encode(Batch batch);

    /** A file in host memory. */
    interface Encoded extends AutoCloseable {
        /** Gives the bytes in order, in pieces that are not empty. */
        void forEachPiece(Consumer<byte[]> output);

        @Override
        void close();
    }
}
