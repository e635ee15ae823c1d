package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.Step;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Passes the batches of a reader through a step. */
final class StepReader implements BatchReader {
    private final BatchReader input;
    private final Supplier<Step<Batch>> factory;
    private @Nullable Step<Batch> step;
    private boolean inputEnded;

    /**
     * Takes over the reader.
     *
     * @param factory is called when the first batch is wanted
     */
    StepReader(BatchReader input, Supplier<Step<Batch>> factory) {
        this.input = input;
        this.factory = factory;
    }

    @Override
    public boolean readAhead() {
        return !inputEnded && input.readAhead();
    }

    @Override
    public @Nullable Batch next() {
        if (step == null) {
            step = factory.get();
        }
        Batch batch = step.next();
        while (batch == null && !inputEnded) {
            Batch read = input.next();
            if (read == null) {
                inputEnded = true;
                step.finish();
            } else {
                step.add(read);
            }
            batch = step.next();
        }
        return batch;
    }

    @Override
    public void close() {
        try (input;
                Step<Batch> closed = step) {
            step = null;
        }
    }
}
