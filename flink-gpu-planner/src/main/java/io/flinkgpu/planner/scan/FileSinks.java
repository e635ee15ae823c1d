package io.flinkgpu.planner.scan;

import static org.apache.flink.table.api.config.ExecutionConfigOptions.TABLE_EXEC_SINK_NESTED_CONSTRAINT_ENFORCER;
import static org.apache.flink.table.api.config.ExecutionConfigOptions.TABLE_EXEC_SINK_TYPE_LENGTH_ENFORCER;

import io.flinkgpu.formats.FormatLibraries;
import io.flinkgpu.formats.arrow.ArrowEncoder;
import io.flinkgpu.formats.arrow.ArrowFormatFactory;
import io.flinkgpu.formats.sink.encoding.FileEncoding;
import io.flinkgpu.formats.sink.encoding.SinkTable;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.Context;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.planner.plan.abilities.sink.OverwriteSpec;
import org.apache.flink.table.planner.plan.abilities.sink.PartitioningSpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalSink;
import org.apache.flink.table.types.logical.RowType;

/** Decides whether the plugin can write a table, and describes the table. */
@Internal
public final class FileSinks {
    /** By name, because the connector is optional. */
    private static final String FILE_SINK =
            "org.apache.flink.connector.file.table.FileSystemTableSink";

    /** These ask for an exchange of Flink's before the sink. */
    private static final List<String> EXCHANGE_OPTIONS =
            List.of("sink.parallelism", "sink.shuffle-by-partition.enable");

    private FileSinks() {}

    public static boolean writesFiles(BatchPhysicalSink sink) {
        return sink.tableSink().getClass().getName().equals(FILE_SINK);
    }

    /** Whether the sink writes Parquet, ORC or Arrow files under the filesystem connector. */
    public static boolean isColumnar(BatchPhysicalSink sink) {
        return writesFiles(sink)
                && Set.of("parquet", "orc", ArrowFormatFactory.IDENTIFIER)
                        .contains(options(sink).get(FactoryUtil.FORMAT));
    }

    /** Why a sink stays on Flink if the plugin writes no table of its kind. */
    public static Reason otherKindReason(BatchPhysicalSink sink) {
        return writesFiles(sink)
                ? Reason.of(
                        "the GPU does not write the format '"
                                + options(sink).get(FactoryUtil.FORMAT)
                                + "'",
                        "write Parquet, ORC or Arrow, if the result is large")
                : Reason.of(
                        "the plugin does not write to "
                                + FileTables.connector(sink.contextResolvedTable()));
    }

    /** Why a sink that {@link #isColumnar} stays on Flink, if it does. */
    public static Optional<Reason> unsupportedReason(
            BatchPhysicalSink sink, ReadableConfig config) {
        Configuration options = options(sink);
        return FormatLibraries.unavailableReason(options.get(FactoryUtil.FORMAT))
                .map(Reason::ofMessage)
                .or(
                        () ->
                                EXCHANGE_OPTIONS.stream()
                                        .filter(
                                                key ->
                                                        !"false"
                                                                .equalsIgnoreCase(
                                                                        options.getString(
                                                                                key, "false")))
                                        .findFirst()
                                        .map(
                                                key ->
                                                        Reason.of(
                                                                "the table sets '" + key + "'",
                                                                "remove that option")))
                .or(() -> enforcerReason(table(sink).rowType(), config))
                .or(() -> tableReason(table(sink)));
    }

    /** An encoder checks only that no column that is NOT NULL has a NULL. */
    static Optional<Reason> enforcerReason(RowType columns, ReadableConfig config) {
        Stream<ConfigOption<?>> enforcers =
                columns.getChildren().stream().anyMatch(PhysicalType::isNested)
                        ? Stream.of(
                                TABLE_EXEC_SINK_TYPE_LENGTH_ENFORCER,
                                TABLE_EXEC_SINK_NESTED_CONSTRAINT_ENFORCER)
                        : Stream.of(TABLE_EXEC_SINK_TYPE_LENGTH_ENFORCER);
        return enforcers
                .filter(option -> !config.get(option).equals(option.defaultValue()))
                .findFirst()
                .map(option -> Reason.of("'" + option.key() + "' is set", "reset that option"));
    }

    private static Optional<Reason> tableReason(SinkTable table) {
        if (table.storedColumns().length == 0) {
            return Optional.of(Reason.of("all its columns are partition keys"));
        }
        return ArrowEncoder.writes(table)
                ? Optional.empty()
                : FileEncoding.fallbackReason(table.options(), table.fileType())
                        .map(Reason::ofMessage);
    }

    public static SinkTable table(BatchPhysicalSink sink) {
        ResolvedCatalogTable declared = FileTables.catalogTable(sink.contextResolvedTable());
        Statement statement = new Statement();
        Arrays.stream(sink.abilitySpecs())
                .filter(spec -> spec instanceof OverwriteSpec || spec instanceof PartitioningSpec)
                .forEach(spec -> spec.apply(statement));
        return new SinkTable(
                sink.contextResolvedTable().getIdentifier(),
                options(sink),
                (RowType) declared.getResolvedSchema().toPhysicalRowDataType().getLogicalType(),
                List.copyOf(declared.getPartitionKeys()),
                statement.staticPartitions,
                statement.overwrite);
    }

    private static Configuration options(BatchPhysicalSink sink) {
        return FileTables.options(sink.contextResolvedTable());
    }

    /** Flink's specifications have no getters, but tell a sink what the statement says. */
    private static final class Statement
            implements DynamicTableSink, SupportsOverwrite, SupportsPartitioning {
        private final Map<String, String> staticPartitions = new HashMap<>();
        private boolean overwrite;

        @Override
        public void applyOverwrite(boolean value) {
            overwrite = value;
        }

        @Override
        public void applyStaticPartition(Map<String, String> partition) {
            staticPartitions.putAll(partition);
        }

        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return ChangelogMode.insertOnly();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
            throw new UnsupportedOperationException("This sink only takes notes");
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "statement";
        }
    }
}
