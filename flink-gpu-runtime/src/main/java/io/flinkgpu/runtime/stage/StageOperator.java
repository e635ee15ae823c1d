package io.flinkgpu.runtime.stage;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.util.Preconditions.checkArgument;

import org.apache.flink.annotation.Internal;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** The Flink operator that runs a stage without joins. It chains to whatever makes its input. */
@Internal
public final class StageOperator<I, O> extends AbstractStreamOperator<O>
        implements OneInputStreamOperator<I, O>, BoundedOneInput {
    private static final long serialVersionUID = 1L;

    private final StagePlan<I, ?, O> plan;
    private transient @Nullable StageTask<I, ?, O> task;

    public StageOperator(StagePlan<I, ?, O> plan) {
        checkArgument(plan.probes().isEmpty(), "A stage with joins needs several inputs");
        this.plan = plan;
    }

    @Override
    public void open() throws Exception {
        super.open();
        task =
                new StageTask<>(
                        plan, getContainingTask().getEnvironment(), getRuntimeContext(), output);
    }

    @Override
    public void processElement(StreamRecord<I> record) {
        requireNonNull(task).add(record.getValue());
    }

    @Override
    public void endInput() {
        requireNonNull(task).finish();
    }

    @Override
    public void close() throws Exception {
        try {
            super.close();
        } finally {
            IOUtils.closeAll(task);
        }
    }
}
