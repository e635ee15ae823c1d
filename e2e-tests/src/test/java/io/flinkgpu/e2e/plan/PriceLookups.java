package io.flinkgpu.e2e.plan;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.functions.LookupFunction;

/** A catalog of lookup tables with the columns {@code (id INT, price DECIMAL(9, 2))}. */
final class PriceLookups extends GenericInMemoryCatalog {
    PriceLookups(String name) {
        super(name, "shop");
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new Table());
    }

    private static final class Table implements DynamicTableSourceFactory, LookupTableSource {
        @Override
        public String factoryIdentifier() {
            return "prices";
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Set.of();
        }

        @Override
        public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
            return this;
        }

        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return LookupFunctionProvider.of(new Price());
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return factoryIdentifier();
        }
    }

    /** Seven cents for each unit of the id. */
    public static final class Price extends LookupFunction {
        @Override
        public Collection<RowData> lookup(RowData key) {
            int id = key.getInt(0);
            return List.of(GenericRowData.of(id, DecimalData.fromUnscaledLong(7L * id, 9, 2)));
        }
    }
}
