package io.flinkgpu.runtime.stage;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.Step;
import io.flinkgpu.runtime.step.Terminal;
import java.util.List;
import org.apache.flink.runtime.execution.CancelTaskException;

/** Moves batches through steps, depth first, so that each is used up before the next is made. */
final class Pipeline<I> {
    private final Step<I> first;
    private final List<Step<Batch>> steps;
    private final Terminal terminal;

    /** The last of the steps that wants no more input, or -1. Those before it get no more work. */
    private int satisfied = -1;

    /** Borrows its parts. */
    Pipeline(Step<I> first, List<Step<Batch>> steps, Terminal terminal) {
        this.first = first;
        this.steps = steps;
        this.terminal = terminal;
    }

    void add(I input) {
        if (satisfied < 0) {
            first.add(input);
            drain(first, 0);
        }
    }

    /** Whether rows leave the engine at the end. */
    boolean endsOnHost() {
        return !terminal.staysInEngine();
    }

    void finish() {
        finish(first, 0);
        for (int i = 0; i < steps.size(); i++) {
            finish(steps.get(i), i + 1);
        }
        terminal.finish();
    }

    private void finish(Step<?> step, int consumer) {
        if (consumer > satisfied) {
            step.finish();
            drain(step, consumer);
        }
    }

    private void drain(Step<?> step, int consumer) {
        while (consumer > satisfied) {
            Batch batch = step.next();
            if (batch == null) {
                return;
            }
            deliver(batch, consumer);
        }
    }

    private void deliver(Batch batch, int consumer) {
        if (Thread.currentThread().isInterrupted()) {
            batch.close();
            throw new CancelTaskException();
        }
        if (batch.rowCount() == 0) {
            batch.close();
        } else if (consumer == steps.size()) {
            terminal.write(batch);
        } else {
            Step<Batch> step = steps.get(consumer);
            step.add(batch);
            drain(step, consumer + 1);
            if (step.isSatisfied()) {
                satisfied = Math.max(satisfied, consumer);
            }
        }
    }
}
