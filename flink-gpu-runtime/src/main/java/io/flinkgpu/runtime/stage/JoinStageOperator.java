package io.flinkgpu.runtime.stage;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.api.operators.AbstractInput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.InputSelectable;
import org.apache.flink.streaming.api.operators.InputSelection;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The Flink operator that runs a stage with joins. Its inputs are the build sides, read first, and
 * last the main input.
 */
@Internal
public final class JoinStageOperator<I, B, O> extends AbstractStreamOperatorV2<O>
        implements MultipleInputStreamOperator<O>, BoundedMultiInput, InputSelectable {
    /** The most joins in one stage: Flink selects among at most 64 inputs. */
    public static final int MAX_JOINS = 60;

    private final StagePlan<I, B, O> plan;
    private final Environment environment;
    private final int mainInput;
    private final BitSet openBuildInputs = new BitSet();
    private InputSelection selection;
    private @Nullable StageTask<I, B, O> task;
    private boolean mainInputEnded;

    private JoinStageOperator(StreamOperatorParameters<O> parameters, StagePlan<I, B, O> plan) {
        super(parameters, plan.probes().size() + 1);
        this.plan = plan;
        this.environment = parameters.getContainingTask().getEnvironment();
        this.mainInput = plan.probes().size() + 1;
        openBuildInputs.set(1, mainInput);
        this.selection = select(openBuildInputs, mainInput);
    }

    private static InputSelection select(BitSet openBuildInputs, int mainInput) {
        InputSelection.Builder builder = new InputSelection.Builder();
        openBuildInputs.stream().forEach(builder::select);
        return (openBuildInputs.isEmpty() ? builder.select(mainInput) : builder).build(mainInput);
    }

    @Override
    public void open() throws Exception {
        super.open();
        task = new StageTask<>(plan, environment, getRuntimeContext(), output);
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature
    public List<Input> getInputs() {
        List<Input> inputs = new ArrayList<>();
        for (int id = 1; id < mainInput; id++) {
            int join = id - 1;
            inputs.add(this.<B>input(id, block -> requireNonNull(task).addBuildBlock(join, block)));
        }
        inputs.add(this.<I>input(mainInput, record -> requireNonNull(task).add(record)));
        return inputs;
    }

    @SuppressWarnings("unchecked") // AbstractInput overrides a generic method with a raw one.
    private <T> Input<T> input(int id, Consumer<T> consumer) {
        return new AbstractInput<T, O>(this, id) {
            @Override
            public void processElement(StreamRecord<T> record) {
                consumer.accept(record.getValue());
            }
        };
    }

    @Override
    public InputSelection nextSelection() {
        return selection;
    }

    @Override
    public void endInput(int id) {
        mainInputEnded |= id == mainInput;
        openBuildInputs.clear(id);
        selection = select(openBuildInputs, mainInput);
        if (mainInputEnded && openBuildInputs.isEmpty()) {
            requireNonNull(task).finish();
        }
    }

    @Override
    public void close() throws Exception {
        try {
            super.close();
        } finally {
            IOUtils.closeAll(task);
        }
    }

    /** Makes the operator on a TaskManager. */
    public static final class Factory<O> extends AbstractStreamOperatorFactory<O> {
        private static final long serialVersionUID = 1L;

        private final StagePlan<?, ?, O> plan;

        public Factory(StagePlan<?, ?, O> plan) {
            this.plan = plan;
            setChainingStrategy(ChainingStrategy.HEAD_WITH_SOURCES);
        }

        /**
         * Whether tasks may share the rows that this input, counted from 1, has for one key. Each
         * of them then needs the build sides' rows for that key.
         */
        public boolean maySplitKeysOf(int input) {
            return input == plan.probes().size() + 1
                    && plan.links().stream().noneMatch(StagePlan.Link::needsWholeKeys);
        }

        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature
        public <T extends StreamOperator<O>> T createStreamOperator(
                StreamOperatorParameters<O> parameters) {
            return (T) new JoinStageOperator<>(parameters, plan);
        }

        @Override
        @SuppressWarnings("rawtypes") // Flink's signature
        public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader classLoader) {
            return JoinStageOperator.class;
        }
    }
}
