package io.flinkgpu.shuffle.exchange;

import io.flinkgpu.runtime.GpuRuntime;
import io.flinkgpu.runtime.memory.JobSettings;
import io.flinkgpu.runtime.memory.SpillableBatch;
import io.flinkgpu.runtime.memory.TaskMemory;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.testing.TestBatches;
import io.flinkgpu.shuffle.block.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.testutils.junit.SharedReference;

/** The two ends of an exchange of numbers, as Flink operators. */
final class ExchangeOperators {
    static final List<LogicalType> TYPES = List.of(new BigIntType());

    private ExchangeOperators() {}

    /** A number that a task has read, from which input and in which kind of block. */
    record Seen(long number, int input, int subtask, boolean stored) {}

    /** What a test does in the tasks of its job, which run in its JVM. */
    interface Script {
        default void producerFinished(RuntimeContext task) throws InterruptedException {}

        /** May replace the block. */
        default Block beforeReading(Block block, RuntimeContext task) throws Exception {
            return block;
        }
    }

    /** What the tasks of one job and their test share. */
    record Probe(Script script, Queue<Seen> seen) {
        /** Keeps one attempt's rows, since a speculative attempt may finish too. */
        synchronized void report(int subtask, List<Seen> rows) {
            seen.removeIf(row -> row.subtask() == subtask);
            seen.addAll(rows);
        }
    }

    private abstract static class Stage<O> extends AbstractStreamOperator<O> {
        private static final long serialVersionUID = 1L;

        final SharedReference<Probe> probe;
        transient StepContext context;

        Stage(SharedReference<Probe> probe) {
            this.probe = probe;
        }

        @Override
        public void open() {
            Environment environment = getContainingTask().getEnvironment();
            JobSettings settings = JobSettings.of(environment.getJobConfiguration());
            context =
                    new Context(
                            GpuRuntime.openTask(environment, settings),
                            getRuntimeContext(),
                            environment);
        }

        @Override
        public void close() throws Exception {
            if (context != null) {
                context.memory().close();
            }
            super.close();
        }
    }

    /** Writes the numbers that it is given, in batches of a thousand. */
    static final class Writer extends Stage<Block> implements OneInputStreamOperator<Long, Block> {
        private static final long serialVersionUID = 1L;

        private final ExchangeWriter.Factory factory;
        private final ArrayList<List<Object>> rows = new ArrayList<>();
        private transient Terminal terminal;

        Writer(SharedReference<Probe> probe, ExchangeWriter.Factory factory) {
            super(probe);
            this.factory = factory;
        }

        @Override
        public void open() {
            super.open();
            terminal = factory.create(context, block -> output.collect(new StreamRecord<>(block)));
        }

        @Override
        public void processElement(StreamRecord<Long> record) {
            rows.add(List.of(record.getValue()));
            if (rows.size() == 1000) {
                writeRows();
            }
        }

        @Override
        public void finish() throws InterruptedException {
            writeRows();
            terminal.finish();
            probe.get().script().producerFinished(getRuntimeContext());
        }

        @Override
        public void close() throws Exception {
            if (terminal != null) {
                terminal.close();
            }
            super.close();
        }

        private void writeRows() {
            terminal.write(
                    context.memory().retry(() -> TestBatches.of(context.engine(), TYPES, rows)));
            rows.clear();
        }
    }

    /** Reads two exchanges, and reports what it saw once both have ended. */
    static final class Reader extends Stage<Long>
            implements TwoInputStreamOperator<Block, Block, Long> {
        private static final long serialVersionUID = 1L;

        private final ArrayList<Seen> seen = new ArrayList<>();

        Reader(SharedReference<Probe> probe) {
            super(probe);
        }

        @Override
        public void processElement1(StreamRecord<Block> record) throws Exception {
            read(record.getValue(), 1);
        }

        @Override
        public void processElement2(StreamRecord<Block> record) throws Exception {
            read(record.getValue(), 2);
        }

        @Override
        public void finish() {
            probe.get().report(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), seen);
        }

        private void read(Block received, int input) throws Exception {
            Block block = probe.get().script().beforeReading(received, getRuntimeContext());
            int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
            TaskMemory memory = context.memory();
            try (SpillableBatch batch = new ExchangeReader(TYPES).open(block, context);
                    SpillableBatch.Lease lease = memory.retry(() -> batch.lease(memory))) {
                for (List<Object> row : TestBatches.rows(memory.engine(), lease.batch())) {
                    seen.add(
                            new Seen(
                                    (Long) row.get(0),
                                    input,
                                    subtask,
                                    block instanceof Block.Stored));
                }
            }
            memory.releasePermit();
        }
    }

    private record Context(
            TaskMemory memory, RuntimeContext runtimeContext, Environment environment)
            implements StepContext {
        @Override
        public void countHostEvaluated(long rows) {
            throw new AssertionError("An exchange evaluates nothing");
        }
    }
}
