package io.flinkgpu.planner.scan;

import io.flinkgpu.compat.ChangedAnswers;
import io.flinkgpu.formats.arrow.ArrowFormatFactory;
import io.flinkgpu.formats.arrow.ArrowScan;
import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.orc.OrcScan;
import io.flinkgpu.formats.orc.StripeFilter;
import io.flinkgpu.formats.parquet.ParquetScan;
import io.flinkgpu.formats.parquet.pruning.RowGroupFilter;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanTable;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.formats.table.FileTable;
import io.flinkgpu.formats.table.SharedListing;
import io.flinkgpu.formats.text.TextScan;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.ScanSource;
import io.flinkgpu.runtime.expression.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.abilities.source.FilterPushDownSpec;
import org.apache.flink.table.planner.plan.abilities.source.LimitPushDownSpec;
import org.apache.flink.table.planner.plan.abilities.source.PartitionPushDownSpec;
import org.apache.flink.table.planner.plan.abilities.source.ProjectPushDownSpec;
import org.apache.flink.table.planner.plan.abilities.source.ReadingMetadataSpec;
import org.apache.flink.table.planner.plan.abilities.source.SourceAbilitySpec;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalDynamicFilteringTableSourceScan;
import org.apache.flink.table.planner.plan.nodes.physical.batch.BatchPhysicalTableSourceScan;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Decides whether the plugin can read a table of Flink's filesystem connector, and plans the scan.
 * Planning reads no file.
 */
@Internal
public final class FileScans {
    /** Flink keeps a pushed filter or limit above the scan as well, so both are only hints. */
    private static final Set<Class<?>> KNOWN_ABILITIES =
            Set.of(
                    FilterPushDownSpec.class,
                    LimitPushDownSpec.class,
                    PartitionPushDownSpec.class,
                    ProjectPushDownSpec.class,
                    ReadingMetadataSpec.class);

    private static final ConfigOption<Boolean> UTC_TIMESTAMPS =
            ConfigOptions.key("parquet.utc-timezone").booleanType().defaultValue(false);

    private FileScans() {}

    /** Why the scan stays on Flink's source, if it does. */
    public static Optional<Reason> unsupportedReason(BatchPhysicalTableSourceScan scan) {
        TableSourceTable table = scan.tableSourceTable();
        if (LakehouseScans.reads(table)) {
            return LakehouseScans.unsupportedReason(scan).map(Reason::ofMessage);
        }
        return FileTables.unreadableReason(table)
                .or(() -> pushedWorkReason(scan, KNOWN_ABILITIES))
                .or(() -> abilityReason(scan))
                .or(() -> columnReason(scan))
                .or(() -> changedAnswer(scan).map(Reason::of));
    }

    private static Optional<String> changedAnswer(BatchPhysicalTableSourceScan scan) {
        TableSourceTable table = scan.tableSourceTable();
        return switch (FileTables.format(table)) {
            case "csv" -> ChangedAnswers.ofCsv(FileTables.options(table).toMap());
            case "parquet", "orc" ->
                    ChangedAnswers.ofColumn(FlinkTypeFactory.toLogicalRowType(scan.getRowType()));
            default -> Optional.empty();
        };
    }

    /**
     * Plans a scan that has no {@link #unsupportedReason}.
     *
     * @param columns the fields of the scan's row type that the batches have, possibly none
     * @param filters conjuncts over the scan's row type; rows that fail them may still be read
     * @param usage that of the scan's rows; what it leaves out may be NULL
     * @param scans how many scans of the job read each field
     * @param listing the same for scans that have to read the same files
     */
    public static ScanPlan plan(
            BatchPhysicalTableSourceScan scan,
            int[] columns,
            List<Expression> filters,
            Usage usage,
            IntUnaryOperator scans,
            UUID listing) {
        TableSourceTable table = scan.tableSourceTable();
        List<ScanColumn> all = columns(scan);
        List<ScanColumn> wanted =
                Arrays.stream(columns)
                        .mapToObj(i -> used(all.get(i), usage.part(i)).readBy(scans.applyAsInt(i)))
                        .toList();
        Configuration options = FileTables.options(table);
        String format = FileTables.format(table);
        ScanTable files = new SharedListing(FileTables.files(table).withPartitionsFound(), listing);
        if (format.equals("parquet")) {
            return ScanPlan.of(
                    new ParquetScan(
                            files,
                            wanted,
                            new RowGroupFilter(all, List.copyOf(filters)),
                            options.get(UTC_TIMESTAMPS)));
        }
        if (format.equals(ArrowFormatFactory.IDENTIFIER)) {
            return ScanPlan.of(new ArrowScan(files, wanted));
        }
        FlinkFormatScan stock =
                FlinkFormatScan.of(
                        files,
                        wanted,
                        fileType(table),
                        all.stream()
                                .filter(column -> column.origin() == ScanColumn.Origin.FILE)
                                .map(ScanColumn::name)
                                .toList(),
                        options,
                        ShortcutUtils.unwrapClassLoader(scan));
        Map<String, String> formatOptions =
                Map.copyOf(FlinkFormatScan.formatOptions(options).toMap());
        return ScanPlan.of(
                format.equals("orc")
                        ? new OrcScan(
                                stock, formatOptions, new StripeFilter(all, List.copyOf(filters)))
                        : new TextScan(stock, TextFormat.of(format, formatOptions)));
    }

    /**
     * What EXPLAIN says that such a scan reads: columns, and the paths of fields where not all are
     * used.
     */
    public static String describe(BatchPhysicalTableSourceScan scan, int[] columns, Usage usage) {
        RowType row = FlinkTypeFactory.toLogicalRowType(scan.getRowType());
        return Arrays.stream(columns)
                .filter(i -> !usage.part(i).isNone())
                .boxed()
                .flatMap(
                        i ->
                                paths(
                                        row.getFieldNames().get(i),
                                        row.getTypeAt(i),
                                        usage.part(i).prune(row.getTypeAt(i))))
                .collect(Collectors.joining(", "));
    }

    private static Stream<String> paths(String name, LogicalType type, LogicalType used) {
        if (used.equals(type)) {
            return Stream.of(name);
        }
        if (type instanceof RowType row) {
            return ((RowType) used)
                    .getFields().stream()
                            .flatMap(
                                    field ->
                                            paths(
                                                    name + "." + field.getName(),
                                                    row.getTypeAt(
                                                            row.getFieldIndex(field.getName())),
                                                    field.getType()));
        }
        int last = type.getChildren().size() - 1;
        return paths(name, type.getChildren().get(last), used.getChildren().get(last));
    }

    /** As {@link ScanSource#decodedAs}. */
    public static Optional<Object> decodedAs(
            BatchPhysicalTableSourceScan scan, int column, Usage usage) {
        TableSourceTable table = scan.tableSourceTable();
        ScanColumn read = used(columns(scan).get(column), usage.part(column));
        return read.origin() == ScanColumn.Origin.FILE && FileTables.format(table).equals("parquet")
                ? Optional.of(
                        List.of(
                                FileTables.location(table.contextResolvedTable()),
                                read,
                                FileTables.options(table).get(UTC_TIMESTAMPS)))
                : Optional.empty();
    }

    private static ScanColumn used(ScanColumn column, Usage usage) {
        return usage.isNone()
                ? new ScanColumn(column.name(), column.type(), ScanColumn.Origin.UNUSED)
                : new ScanColumn(
                        column.name(),
                        column.type(),
                        column.origin(),
                        column.fieldId(),
                        usage.prune(column.type()),
                        column.scans());
    }

    private static RowType fileType(TableSourceTable table) {
        ResolvedCatalogTable declared = FileTables.catalogTable(table);
        RowType all =
                (RowType) declared.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
        return new RowType(
                all.getFields().stream()
                        .filter(field -> !declared.getPartitionKeys().contains(field.getName()))
                        .toList());
    }

    /** Why the scan stays if Flink has pushed anything but the known abilities into it. */
    static Optional<Reason> pushedWorkReason(
            BatchPhysicalTableSourceScan scan, Set<Class<?>> known) {
        if (scan instanceof BatchPhysicalDynamicFilteringTableSourceScan) {
            return Optional.of(
                    Reason.of(
                            "its partitions are pruned at run time (dynamic filtering)",
                            "set '"
                                    + OptimizerConfigOptions
                                            .TABLE_OPTIMIZER_DYNAMIC_FILTERING_ENABLED
                                            .key()
                                    + "' to 'false'"));
        }
        return Arrays.stream(scan.tableSourceTable().abilitySpecs())
                .map(SourceAbilitySpec::getClass)
                .filter(kind -> !known.contains(kind))
                .findFirst()
                .map(
                        kind ->
                                Reason.of(
                                        "Flink pushed other work into the source ("
                                                + kind.getSimpleName()
                                                + ")"));
    }

    private static Optional<Reason> abilityReason(BatchPhysicalTableSourceScan scan) {
        TableSourceTable table = scan.tableSourceTable();
        for (SourceAbilitySpec spec : table.abilitySpecs()) {
            if (spec instanceof LimitPushDownSpec && isText(table)) {
                return Optional.of(
                        Reason.of(
                                "Flink stops parsing at the LIMIT, and so overlooks bad lines after it"));
            }
            if (spec instanceof ProjectPushDownSpec projection
                    && Arrays.stream(projection.getProjectedFields())
                            .anyMatch(path -> path.length != 1)) {
                return Optional.of(
                        Reason.of("Flink has pushed a choice of nested fields into the source"));
            }
        }
        if (physicalNames(table).size() + metadataKeys(table).size()
                != scan.getRowType().getFieldCount()) {
            return Optional.of(Reason.of("it has columns that are neither stored nor metadata"));
        }
        return Optional.empty();
    }

    public static boolean isText(TableSourceTable table) {
        return !LakehouseScans.reads(table)
                && Set.of("csv", "json").contains(FileTables.format(table));
    }

    private static Optional<Reason> columnReason(BatchPhysicalTableSourceScan scan) {
        String format = FileTables.format(scan.tableSourceTable());
        for (ScanColumn column : columns(scan)) {
            LogicalType type = column.type();
            if (!reads(format, type)
                    || column.origin() != ScanColumn.Origin.FILE && !ScanColumn.isScalar(type)) {
                return Optional.of(
                        Reason.of(
                                "the column %s has the type %s, which the plugin does not read from %s"
                                        .formatted(
                                                column.name(),
                                                type.asSummaryString(),
                                                column.origin() == ScanColumn.Origin.FILE
                                                        ? "'" + format + "' files"
                                                        : "a path"),
                                "leave the column out of the query"));
            }
            if (column.origin() == ScanColumn.Origin.METADATA
                    && !FileTable.isMetadataKey(column.name())) {
                return Optional.of(
                        Reason.of(
                                "it reads the metadata " + column.name(),
                                "leave that column out of the query"));
            }
        }
        return Optional.empty();
    }

    /** Whether the plugin reads a column of this type from files of the format. */
    private static boolean reads(String format, LogicalType type) {
        return switch (format) {
            case "parquet", "orc", ArrowFormatFactory.IDENTIFIER ->
                    ScanColumn.hasScalarLeaves(type);

            default -> TextScan.supports(type, format.equals("csv"));
        };
    }

    /** The row type of a scan is its projected physical columns, and then its metadata. */
    static List<ScanColumn> columns(BatchPhysicalTableSourceScan scan) {
        TableSourceTable table = scan.tableSourceTable();
        RowType rowType = FlinkTypeFactory.toLogicalRowType(scan.getRowType());
        List<String> partitionKeys = FileTables.catalogTable(table).getPartitionKeys();
        List<ScanColumn> columns = new ArrayList<>();
        for (String name : physicalNames(table)) {
            ScanColumn.Origin origin =
                    partitionKeys.contains(name)
                            ? ScanColumn.Origin.PARTITION
                            : ScanColumn.Origin.FILE;
            columns.add(new ScanColumn(name, rowType.getTypeAt(columns.size()), origin));
        }
        for (String key : metadataKeys(table)) {
            columns.add(
                    new ScanColumn(
                            key, rowType.getTypeAt(columns.size()), ScanColumn.Origin.METADATA));
        }
        return columns;
    }

    private static List<String> physicalNames(TableSourceTable table) {
        List<String> names =
                DataType.getFieldNames(
                        table.contextResolvedTable().getResolvedSchema().toPhysicalRowDataType());
        return FileTables.spec(table, ProjectPushDownSpec.class)
                .map(
                        spec ->
                                Arrays.stream(spec.getProjectedFields())
                                        .map(path -> names.get(path[0]))
                                        .toList())
                .orElse(names);
    }

    private static List<String> metadataKeys(TableSourceTable table) {
        return FileTables.spec(table, ReadingMetadataSpec.class)
                .map(ReadingMetadataSpec::getMetadataKeys)
                .orElse(List.of());
    }
}
