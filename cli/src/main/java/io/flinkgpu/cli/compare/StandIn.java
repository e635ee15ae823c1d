package io.flinkgpu.cli.compare;

import static org.apache.flink.table.utils.EncodingUtils.escapeIdentifier;
import static org.apache.flink.table.utils.EncodingUtils.escapeSingleQuotes;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.benchmarks.session.SessionOptions;
import io.flinkgpu.cli.dryrun.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.utils.EncodingUtils;

/**
 * What a table would hold after the script's inserts so far, as a query. The rows that the table
 * has are read in place. Stock Flink writes those of each insert to temporary files, once a later
 * statement needs them.
 */
final class StandIn {
    private static final String FILESYSTEM = "filesystem";

    private final TableEnvironmentImpl session;
    private final Path scratch;
    private final ContextResolvedTable table;
    private final ResolvedCatalogTable definition;
    private final List<String> columns;

    /** Whether this is a table of plain files, which enforces no key. */
    private final boolean plainFiles;

    private final List<Insert> inserts = new ArrayList<>();
    private int written;

    /** The SQL for the rows so far, if there may be any. */
    private Optional<String> contents;

    /**
     * @param isPlaceholder whether the table stands for one that its catalog has yet to create
     */
    StandIn(
            TableEnvironmentImpl session,
            Path scratch,
            ContextResolvedTable table,
            boolean isPlaceholder)
            throws IOException {
        this.session = session;
        this.scratch = scratch;
        this.table = table;
        this.definition = table.getResolvedTable();
        this.columns = DataType.getFieldNames(table.getResolvedSchema().toPhysicalRowDataType());
        Map<String, String> options = definition.getOptions();
        this.plainFiles = !isPlaceholder && FILESYSTEM.equals(options.get("connector"));
        boolean isNew =
                isPlaceholder
                        || plainFiles
                                && options.containsKey("path")
                                && Locations.isMissing(options.get("path"));
        this.contents = isNew ? Optional.empty() : Optional.of(select(table.getIdentifier()));
    }

    void add(Insert insert) {
        inserts.add(insert);
    }

    List<Insert> inserts() {
        return List.copyOf(inserts);
    }

    QueryOperation query() throws Exception {
        for (; written < inserts.size(); written++) {
            Insert insert = inserts.get(written);
            ObjectIdentifier added = write(insert);
            contents =
                    Optional.of(
                            contents.flatMap(earlier -> kept(earlier, insert, added))
                                            .map(earlier -> earlier + " UNION ALL ")
                                            .orElse("")
                                    + select(added));
        }
        return session.sqlQuery(contents.orElseThrow()).getQueryOperation();
    }

    /** The earlier rows that an insert does not replace. */
    private Optional<String> kept(String earlier, Insert insert, ObjectIdentifier added) {
        List<String> partitionKeys = definition.getPartitionKeys();
        if (insert.overwrite() && partitionKeys.isEmpty()) {
            return Optional.empty();
        }
        List<String> replacedBy = insert.overwrite() ? partitionKeys : key();
        if (replacedBy.isEmpty()) {
            return Optional.of(earlier);
        }
        String condition;
        if (insert.overwrite() && insert.staticPartitions().keySet().containsAll(partitionKeys)) {
            condition =
                    partitionKeys.stream()
                            .map(key -> isOtherPartition(key, insert.staticPartitions()))
                            .collect(Collectors.joining(" OR "));
        } else {
            condition =
                    "NOT EXISTS (SELECT 1 FROM %s AS b WHERE %s)"
                            .formatted(
                                    added.asSerializableString(),
                                    replacedBy.stream()
                                            .map(EncodingUtils::escapeIdentifier)
                                            .map(key -> "a." + key + " = b." + key)
                                            .collect(Collectors.joining(" AND ")));
        }
        return Optional.of("SELECT * FROM (%s) AS a WHERE %s".formatted(earlier, condition));
    }

    private String isOtherPartition(String key, Map<String, String> partition) {
        DataType type = table.getResolvedSchema().getColumn(key).orElseThrow().getDataType();
        return "%s IS DISTINCT FROM CAST('%s' AS %s)"
                .formatted(
                        escapeIdentifier(key),
                        escapeSingleQuotes(partition.get(key)),
                        type.nullable().getLogicalType().asSerializableString());
    }

    /** The columns by which a new row replaces an old one, if it does. */
    private List<String> key() {
        return table.getResolvedSchema()
                .getPrimaryKey()
                .filter(key -> !plainFiles)
                .map(UniqueConstraint::getColumns)
                .orElse(List.of());
    }

    private ObjectIdentifier write(Insert insert) throws Exception {
        Path folder = Files.createTempDirectory(scratch, "stand-in");
        ObjectIdentifier source = temporaryName(folder.getFileName() + "-source");
        ObjectIdentifier target = temporaryName(folder.getFileName().toString());
        session.createTemporaryView(
                source.asSerializableString(), session.createTable(insert.query().operation()));
        session.getCatalogManager().createTemporaryTable(filesIn(folder), target, false);
        String rows = "%s AS t (%s)".formatted(source.asSerializableString(), list(columns));
        String keys = list(key());
        String sql =
                "INSERT INTO %s SELECT %s FROM %s"
                        .formatted(
                                target.asSerializableString(),
                                list(columns),
                                keys.isEmpty()
                                        ? rows
                                        : "(SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s) AS `$row` FROM %s) WHERE `$row` = 1"
                                                .formatted(keys, keys, rows));
        return SessionOptions.with(
                session,
                GpuOptions.ENABLED,
                false,
                () -> {
                    session.executeSql(sql).await();
                    return target;
                });
    }

    /** Plain files keep their format and partitions, so that they are read in the same way. */
    private CatalogTable filesIn(Path folder) {
        Map<String, String> options = new HashMap<>();
        String format = plainFiles ? definition.getOptions().getOrDefault("format", "") : "parquet";
        if (plainFiles) {
            options.putAll(definition.getOptions());
            options.keySet().removeIf(key -> !key.startsWith(format + "."));
        }
        options.put("connector", FILESYSTEM);
        options.put("format", format);
        options.put("path", "file://" + folder.toAbsolutePath());
        return CatalogTable.newBuilder()
                .schema(
                        Schema.newBuilder()
                                .fromRowDataType(table.getResolvedSchema().toPhysicalRowDataType())
                                .build())
                .partitionKeys(plainFiles ? definition.getPartitionKeys() : List.of())
                .options(options)
                .build();
    }

    private ObjectIdentifier temporaryName(String name) {
        return ObjectIdentifier.of(
                session.getCatalogManager().getBuiltInCatalogName(), "flink-gpu", name);
    }

    private String select(ObjectIdentifier from) {
        return "SELECT %s FROM %s".formatted(list(columns), from.asSerializableString());
    }

    private static String list(List<String> names) {
        return names.stream()
                .map(EncodingUtils::escapeIdentifier)
                .collect(Collectors.joining(", "));
    }
}
