package io.flinkgpu.handoff;

import io.flinkgpu.adapter.BatchSink;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.step.StepContext;
import io.flinkgpu.runtime.step.Terminal;
import io.flinkgpu.runtime.step.TerminalFactory;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.util.SerializedValue;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * The table sink behind the hand-off, which calls the user's {@link BatchConsumer} with each batch.
 * Only the plugin's planner can translate it.
 */
@Internal
public record HandOffSink<T>(BatchConsumer<T> consumer, BatchLender.Factory<T> lender)
        implements DynamicTableSink, BatchSink<RowData> {
    @Override
    public TerminalFactory<RowData> terminal() {
        // A JobManager reads the job graph too, and may lack the classes that these two name.
        SerializedValue<BatchConsumer<T>> shipped = seal(consumer);
        SerializedValue<BatchLender.Factory<T>> form = seal(lender);
        return (context, output) ->
                new Calls<>(
                        unseal(shipped, context), unseal(form, context).create(context), context);
    }

    private static <V> SerializedValue<V> seal(V value) {
        try {
            return new SerializedValue<>(value);
        } catch (IOException e) {
            throw new TableException("The hand-off's consumer cannot be serialized", e);
        }
    }

    private static <V> V unseal(SerializedValue<V> value, StepContext context) {
        try {
            return value.deserializeValue(context.runtimeContext().getUserCodeClassLoader());
        } catch (IOException | ClassNotFoundException e) {
            throw new TableException("This TaskManager cannot load the hand-off's consumer", e);
        }
    }

    @Override
    public TypeInformation<RowData> recordType() {
        return InternalTypeInfo.ofFields();
    }

    @Override
    public Transformation<?> commit(DataStream<RowData> records) {
        return records.getTransformation();
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return requested;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        throw new TableException(
                "A hand-off needs the plugin: use batch mode, leave table.gpu.enabled on, keep 'hand-off' out of table.gpu.disabled, and put the plugin before Flink's planner on the classpath.");
    }

    @Override
    public DynamicTableSink copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return "hand-off";
    }

    /** One task's calls of the consumer. */
    private static final class Calls<T> implements Terminal {
        private final BatchConsumer<T> consumer;
        private final BatchLender<T> lender;
        private final StepContext context;
        private boolean opened;

        Calls(BatchConsumer<T> consumer, BatchLender<T> lender, StepContext context) {
            this.consumer = consumer;
            this.lender = lender;
            this.context = context;
        }

        @Override
        public void write(Batch batch) {
            try (batch) {
                open();
                call(() -> lender.lend(batch, consumer));
            }
        }

        @Override
        public void finish() {
            context.memory().releasePermit();
            open();
            call(consumer::finish);
        }

        @Override
        public void close() {
            if (opened) {
                opened = false;
                call(consumer::close);
            }
        }

        private void open() {
            if (!opened) {
                opened = true;
                call(() -> consumer.open(context.runtimeContext()));
            }
        }

        private static void call(ThrowingRunnable<Exception> work) {
            ThrowingRunnable.unchecked(work).run();
        }
    }
}
