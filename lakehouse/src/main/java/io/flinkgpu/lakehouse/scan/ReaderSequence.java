package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the batches of several readers in turn. One reads ahead while the one before decodes. */
final class ReaderSequence implements BatchReader {
    private final List<BatchReader> readers;
    private final Scope shared = new Scope();
    private int position;

    /** Takes over the readers. */
    ReaderSequence(List<BatchReader> readers) {
        this.readers = readers;
    }

    /** Takes over something that the readers need, and closes it after them. */
    ReaderSequence owning(AutoCloseable resource) {
        shared.own(resource);
        return this;
    }

    @Override
    public boolean readAhead() {
        return position < readers.size() && readers.get(position).readAhead();
    }

    @Override
    public @Nullable Batch next() {
        while (position < readers.size()) {
            if (readAhead() && position + 1 < readers.size()) {
                readers.get(position + 1).readAhead();
            }
            Batch batch = readers.get(position).next();
            if (batch != null) {
                return batch;
            }
            readers.get(position++).close();
        }
        return null;
    }

    @Override
    public void close() {
        try (shared) {
            while (position < readers.size()) {
                shared.own(readers.get(position++));
            }
        }
    }
}
