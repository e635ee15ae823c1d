package io.flinkgpu.lakehouse.paimon.scan;

import io.flinkgpu.compat.Reflection;
import io.flinkgpu.lakehouse.connector.UnsupportedTableException;
import io.flinkgpu.lakehouse.scan.ConnectorScan;
import io.flinkgpu.lakehouse.scan.ScanAdapter;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.flink.FlinkConnectorOptions;
import org.apache.paimon.flink.Projection;
import org.apache.paimon.flink.source.DataTableSource;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.PartitionPredicateVisitor;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.table.AppendOnlyFileStoreTable;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.PrimaryKeyFileStoreTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeRoot;
import org.jspecify.annotations.Nullable;

/** Builds the scan that Paimon's table source would. */
@Internal
public final class PaimonScanAdapter implements ScanAdapter {
    /**
     * Each of these switches changes what Paimon's source is, or what its reader does with a file.
     */
    private static final List<String> OTHER_READING =
            List.of(
                    CoreOptions.DATA_EVOLUTION_ENABLED.key(),
                    CoreOptions.POSTPONE_MERGE_ON_READ.key(),
                    CoreOptions.QUERY_AUTH_ENABLED.key(),
                    CoreOptions.CHAIN_TABLE_ENABLED.key(),
                    CoreOptions.SCAN_IGNORE_CORRUPT_FILE.key(),
                    CoreOptions.SCAN_IGNORE_LOST_FILE.key(),
                    CoreOptions.KEY_VALUE_SEQUENCE_NUMBER_ENABLED.key(),
                    FlinkConnectorOptions.SCAN_DEDICATED_SPLIT_GENERATION.key());

    private static final LocalDate ALL_GREGORIAN = LocalDate.of(1583, 1, 1);

    @Override
    public ConnectorScan scanOf(DynamicTableSource source) {
        if (source.getClass() != DataTableSource.class) {
            throw new UnsupportedTableException("it is a system table");
        }
        FileStoreTable table = supportedTable((DataTableSource) source);
        int[][] projection =
                Optional.ofNullable((int[][]) Reflection.field(source, "projectFields"))
                        .orElseGet(
                                () ->
                                        Projection.of(
                                                        IntStream.range(
                                                                        0,
                                                                        table.rowType()
                                                                                .getFieldCount())
                                                                .toArray())
                                                .toNestedIndexes());
        ReadBuilder read =
                table.newReadBuilder()
                        .withReadType(Projection.of(projection).project(table.rowType()));
        Optional<Predicate> filter =
                Optional.ofNullable((Predicate) Reflection.field(source, "predicate"));
        filter.ifPresent(read::withFilter);
        Optional.ofNullable((PartitionPredicate) Reflection.field(source, "partitionPredicate"))
                .ifPresent(read::withPartitionFilter);
        boolean filtersRows =
                filter.isPresent()
                        && !filter.get()
                                .visit(new PartitionPredicateVisitor(table.partitionKeys()));
        return new PaimonScan(
                table,
                read.dropStats(),
                projection,
                filtersRows,
                filter.filter(PaimonScanAdapter::hasJulianLiteral).isPresent());
    }

    private static boolean hasJulianLiteral(Predicate filter) {
        if (filter instanceof CompoundPredicate compound) {
            return compound.children().stream().anyMatch(PaimonScanAdapter::hasJulianLiteral);
        }
        return filter instanceof LeafPredicate leaf
                && leaf.literals().stream()
                        .anyMatch(literal -> isJulian(literal, leaf.transform().outputType()));
    }

    private static boolean isJulian(@Nullable Object literal, DataType type) {
        return literal instanceof Timestamp time
                ? time.toLocalDateTime().toLocalDate().isBefore(ALL_GREGORIAN)
                : literal instanceof Integer day
                        && type.is(DataTypeRoot.DATE)
                        && day < ALL_GREGORIAN.toEpochDay();
    }

    private static FileStoreTable supportedTable(DataTableSource source) {
        Table table = source.getTable();
        if (table.getClass() != AppendOnlyFileStoreTable.class
                && table.getClass() != PrimaryKeyFileStoreTable.class) {
            throw new UnsupportedTableException(
                    "Paimon reads it as a " + table.getClass().getSimpleName());
        }
        if (source.isUnbounded() || table.options().containsKey(CoreOptions.CONSUMER_ID.key())) {
            throw new UnsupportedTableException("it is read as a stream, or has a 'consumer-id'");
        }
        // A sink that takes these rows heeds their kinds, which a batch does not hold.
        if (!table.primaryKeys().isEmpty()
                && CoreOptions.fromMap(table.options()).startupMode()
                        == CoreOptions.StartupMode.INCREMENTAL) {
            throw new UnsupportedTableException("its rows are changes, which may be deletions");
        }
        for (String option : OTHER_READING) {
            if (Boolean.parseBoolean(table.options().get(option))) {
                throw new UnsupportedTableException("it sets '" + option + "'");
            }
        }
        return (FileStoreTable) table;
    }
}
