package io.flinkgpu.planner.scan;

import io.flinkgpu.formats.FormatLibraries;
import io.flinkgpu.formats.arrow.ArrowFormatFactory;
import io.flinkgpu.formats.arrow.ArrowTableFactory;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.table.FileTable;
import io.flinkgpu.hook.Reason;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.table.FileSystemConnectorOptions;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.planner.plan.abilities.source.PartitionPushDownSpec;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilitySpec;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** Recognizes the tables of Flink's filesystem connector. */
@Internal
public final class FileTables {
    /** By name, because the connector is optional. */
    private static final String FILE_SOURCE =
            "org.apache.flink.connector.file.table.FileSystemTableSource";

    private FileTables() {}

    /**
     * What a scan of this table lists. Empty unless it is a bounded Parquet table and the plugin
     * can load the classes that read it.
     */
    public static Optional<FileTable> parquet(TableSourceTable table) {
        return unreadableReason(table).isEmpty() && format(table).equals("parquet")
                ? Optional.of(files(table))
                : Optional.empty();
    }

    /** The files that the node reads, if it scans a table of files that can be listed. */
    public static Optional<List<DataFile>> list(RelNode node) {
        try {
            return scanned(node).map(table -> files(table).list());
        } catch (FileReadException reportedByTheJob) {
            return Optional.empty();
        }
    }

    public static boolean readsFiles(TableSourceTable table) {
        return table.tableSource().getClass().getName().equals(FILE_SOURCE);
    }

    /** Whether it is a table of JSON lines, for which Flink has no statistics. */
    public static boolean isJson(TableSourceTable table) {
        return readsFiles(table) && format(table).equals("json");
    }

    /** The path of a table of files, the same however a local one is spelled. */
    public static String location(ContextResolvedTable table) {
        Path path = new Path(options(table).get(FileSystemConnectorOptions.PATH));
        return ParallelReads.isRemote(path)
                ? path.toString()
                : new File(path.getPath()).getAbsolutePath();
    }

    /** Whether the path of a table of files is known not to exist. */
    public static boolean isMissing(TableSourceTable table) {
        Path root = files(table).root();
        try {
            return !root.getFileSystem().exists(root);
        } catch (IOException reportedByTheListing) {
            return false;
        }
    }

    /** Whether the node scans Parquet or ORC files, whose texts Flink holds only as bytes. */
    public static boolean isColumnar(RelNode node) {
        return scanned(node)
                .filter(table -> Set.of("parquet", "orc").contains(format(table)))
                .isPresent();
    }

    /** Whether the node scans a table of files that has a primary key. */
    public static boolean declaresKey(RelNode node) {
        return scanned(node)
                .flatMap(table -> catalogTable(table).getResolvedSchema().getPrimaryKey())
                .isPresent();
    }

    private static Optional<TableSourceTable> scanned(RelNode node) {
        return node instanceof TableScan scan
                        && scan.getTable() instanceof TableSourceTable table
                        && readsFiles(table)
                ? Optional.of(table)
                : Optional.empty();
    }

    /** What a scan lists, of a table that has no {@link #unreadableReason}. */
    static FileTable files(TableSourceTable table) {
        Configuration options = options(table);
        return new FileTable(
                new Path(options.get(FileSystemConnectorOptions.PATH)),
                List.copyOf(catalogTable(table).getPartitionKeys()),
                spec(table, PartitionPushDownSpec.class).map(FileTables::partitions).orElse(null),
                options.get(FileSystemConnectorOptions.PARTITION_DEFAULT_NAME),
                options.getOptional(FileSystemConnectorOptions.SOURCE_PATH_REGEX_PATTERN)
                        .orElse(null));
    }

    static String format(TableSourceTable table) {
        return options(table).get(FactoryUtil.FORMAT);
    }

    static Optional<Reason> unreadableReason(TableSourceTable table) {
        if (!readsFiles(table)) {
            return Optional.of(
                    Reason.of(
                            "the plugin does not read " + connector(table.contextResolvedTable())));
        }
        Optional<String> unavailable = FormatLibraries.unavailableReason(format(table));
        if (unavailable.isPresent()) {
            return unavailable.map(Reason::ofMessage);
        }
        if (options(table).contains(FileSystemConnectorOptions.SOURCE_MONITOR_INTERVAL)) {
            return Optional.of(
                    Reason.of(
                            "the table watches for new files ('source.monitor-interval')",
                            "remove that option"));
        }
        return Optional.empty();
    }

    /** Names a table's connector in a reason. A catalog may have one that no option names. */
    static String connector(ContextResolvedTable table) {
        Optional<String> name;
        try {
            name = options(table).getOptional(FactoryUtil.CONNECTOR);
        } catch (TableException backedByADataStream) {
            name = Optional.empty();
        }
        return name.map(known -> "the connector '" + known + "'").orElse("this table's connector");
    }

    /** The table's options, with those of an OPTIONS hint. */
    static Configuration options(TableSourceTable table) {
        return options(table.contextResolvedTable());
    }

    /** The Arrow connector is the filesystem connector with a format that it does not state. */
    static Configuration options(ContextResolvedTable table) {
        Configuration options = Configuration.fromMap(catalogTable(table).getOptions());
        return ArrowTableFactory.CONNECTOR.equals(options.get(FactoryUtil.CONNECTOR))
                ? options.set(FactoryUtil.FORMAT, ArrowFormatFactory.IDENTIFIER)
                : options;
    }

    public static ResolvedCatalogTable catalogTable(TableSourceTable table) {
        return catalogTable(table.contextResolvedTable());
    }

    static ResolvedCatalogTable catalogTable(ContextResolvedTable table) {
        ResolvedCatalogBaseTable<?> resolved = table.getResolvedTable();
        return resolved instanceof ResolvedCatalogMaterializedTable materialized
                ? materialized.toResolvedCatalogTable()
                : (ResolvedCatalogTable) resolved;
    }

    /** The last ability of a kind, which is the one in force. */
    static <T extends SourceAbilitySpec> Optional<T> spec(TableSourceTable table, Class<T> kind) {
        return Arrays.stream(table.abilitySpecs())
                .filter(kind::isInstance)
                .map(kind::cast)
                .reduce((first, last) -> last);
    }

    private static List<Map<String, String>> partitions(PartitionPushDownSpec spec) {
        // Values may be null, and the copies are serializable.
        return spec.getPartitions().stream().<Map<String, String>>map(LinkedHashMap::new).toList();
    }
}
