package io.flinkgpu.cli.dryrun;

import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Gives the tables of a {@link CatalogOverlay} their connectors. The factory of the user's catalog
 * knows only that catalog's tables, so the others get the connector that their options name.
 */
final class OverlayFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private final Factory real;
    private final Predicate<ObjectPath> isReal;

    OverlayFactory(Factory real, Predicate<ObjectPath> isReal) {
        this.real = real;
        this.isReal = isReal;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context table) {
        return factory(DynamicTableSourceFactory.class, table).createDynamicTableSource(table);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context table) {
        return factory(DynamicTableSinkFactory.class, table).createDynamicTableSink(table);
    }

    private <T extends Factory> T factory(Class<T> kind, Context table) {
        return kind.isInstance(real) && isReal.test(table.getObjectIdentifier().toObjectPath())
                ? kind.cast(real)
                : FactoryUtil.discoverFactory(
                        table.getClassLoader(),
                        kind,
                        table.getCatalogTable().getOptions().get(FactoryUtil.CONNECTOR.key()));
    }

    @Override
    public String factoryIdentifier() {
        return real.factoryIdentifier();
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }
}
