package io.flinkgpu.formats.arrow;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.connector.file.table.FileSystemTableFactory;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Provides {@code 'connector' = 'arrow'}, which is Flink's filesystem connector, with all its
 * options, on Arrow IPC files.
 */
@Internal
public final class ArrowTableFactory extends FileSystemTableFactory {
    /** The value of the option {@code connector}. */
    public static final String CONNECTOR = "arrow";

    @Override
    public String factoryIdentifier() {
        return CONNECTOR;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return super.createDynamicTableSource(withFormat(context));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return super.createDynamicTableSink(withFormat(context));
    }

    private static Context withFormat(Context context) {
        Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
        if (options.put(FactoryUtil.FORMAT.key(), ArrowFormatFactory.IDENTIFIER) != null) {
            throw new ValidationException(
                    "The connector 'arrow' has no option 'format': remove it.");
        }
        return new FactoryUtil.DefaultDynamicTableContext(
                context.getObjectIdentifier(),
                context.getCatalogTable().copy(options),
                context.getEnrichmentOptions(),
                context.getConfiguration(),
                context.getClassLoader(),
                context.isTemporary());
    }
}
