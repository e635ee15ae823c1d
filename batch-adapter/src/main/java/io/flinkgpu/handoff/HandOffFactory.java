package io.flinkgpu.handoff;

import io.flinkgpu.adapter.arrow.ArrowTypes;
import io.flinkgpu.runtime.service.Services;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.java.ClosureCleaner;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.types.logical.RowType;

/**
 * The table factory behind the hand-off, which brings the user's consumer to the planner. A table's
 * options hold only text, so the consumer waits here under an id, and the options name that id.
 */
@Internal
public final class HandOffFactory implements DynamicTableSinkFactory {
    private static final String CONNECTOR = "flink-gpu-hand-off";
    private static final ConfigOption<String> ID =
            ConfigOptions.key("id").stringType().noDefaultValue();

    /** The sinks of the statements that are being planned. */
    private static final class Waiting {
        final Map<String, HandOffSink<?>> byId = new ConcurrentHashMap<>();
    }

    /** Plans and submits the job. */
    public static <T> TableResult execute(
            Table table,
            BatchConsumer<T> consumer,
            Function<RowType, BatchLender.Factory<T>> lender) {
        RowType type = (RowType) table.getResolvedSchema().toSourceRowDataType().getLogicalType();
        ArrowTypes.schema(type);
        ClosureCleaner.ensureSerializable(consumer);
        String id = UUID.randomUUID().toString();
        waiting().put(id, new HandOffSink<>(consumer, lender.apply(type)));
        try {
            return table.executeInsert(
                    TableDescriptor.forConnector(CONNECTOR).option(ID, id).build());
        } finally {
            waiting().remove(id);
        }
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        HandOffSink<?> sink =
                waiting().get(context.getCatalogTable().getOptions().getOrDefault(ID.key(), ""));
        if (sink == null) {
            throw new ValidationException(
                    "The connector '"
                            + CONNECTOR
                            + "' is not for SQL: call ArrowHandOff or CudfHandOff.");
        }
        return sink;
    }

    @Override
    public String factoryIdentifier() {
        return CONNECTOR;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(ID);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    private static Map<String, HandOffSink<?>> waiting() {
        return Services.ofProcess().get(Waiting.class, Waiting::new).byId;
    }
}
