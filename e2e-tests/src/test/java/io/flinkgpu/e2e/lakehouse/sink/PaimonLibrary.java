package io.flinkgpu.e2e.lakehouse.sink;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.flink.FlinkRowWrapper;
import org.apache.paimon.format.FileFormat;
import org.apache.paimon.format.FormatWriter;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.utils.InternalRowUtils;

/** Paimon's own reader and metadata. */
final class PaimonLibrary implements Library {
    final FileStoreTable table;
    private final Map<Integer, InternalRow> rows = new HashMap<>();

    PaimonLibrary(Path folder) {
        this.table =
                FileStoreTableFactory.create(
                        LocalFileIO.create(), new org.apache.paimon.fs.Path(folder.toString()));
    }

    @Override
    public List<File> files() {
        return table.newSnapshotReader().read().dataSplits().stream()
                .flatMap(split -> split.dataFiles().stream().map(file -> describe(split, file)))
                .toList();
    }

    private File describe(DataSplit split, DataFileMeta file) {
        List<String> columns =
                file.valueStatsCols() == null
                        ? table.rowType().getFieldNames()
                        : file.valueStatsCols();
        SimpleStats statistics = file.valueStats();
        Map<String, Long> nulls = new TreeMap<>();
        Map<String, String> bounds = new TreeMap<>();
        for (int i = 0; i < columns.size(); i++) {
            String column = columns.get(i);
            if (!statistics.nullCounts().isNullAt(i)) {
                nulls.put(column, statistics.nullCounts().getLong(i));
            }
            if (!statistics.minValues().isNullAt(i)) {
                bounds.put(
                        column,
                        value(statistics.minValues(), i, column)
                                + " to "
                                + value(statistics.maxValues(), i, column));
            }
        }
        return new File(
                Path.of(split.bucketPath().replaceFirst("^file:", ""), file.fileName()),
                "%sbucket %d of %d, schema %d"
                        .formatted(
                                table.store().pathFactory().getPartitionString(split.partition()),
                                split.bucket(),
                                split.totalBuckets(),
                                file.schemaId()),
                file.rowCount(),
                file.fileSize(),
                nulls,
                bounds);
    }

    private Object value(InternalRow row, int position, String column) {
        return InternalRowUtils.get(row, position, table.rowType().getField(column).type());
    }

    @Override
    public int snapshots() throws IOException {
        return (int) table.snapshotManager().snapshotCount();
    }

    @Override
    public Found filter(String column, Test test, int id) throws IOException {
        if (rows.isEmpty()) {
            InternalRowSerializer copier = new InternalRowSerializer(table.rowType());
            ReadBuilder all = table.newReadBuilder();
            all.newRead()
                    .createReader(all.newScan().plan())
                    .forEachRemaining(row -> rows.put(row.getInt(0), copier.copy(row)));
        }
        int position = table.rowType().getFieldIndex(column);
        Object value = value(rows.get(id), position, column);
        PredicateBuilder predicates = new PredicateBuilder(table.rowType());
        Predicate filter =
                switch (test) {
                    case EQUAL -> predicates.equal(position, value);
                    case LESS -> predicates.lessThan(position, value);
                    case GREATER -> predicates.greaterThan(position, value);
                    case IS_NULL -> predicates.isNull(position);
                    case NOT_NULL -> predicates.isNotNull(position);
                };
        ReadBuilder scan =
                table.newReadBuilder()
                        .withFilter(filter)
                        .withProjection(position == 0 ? new int[] {0} : new int[] {0, position});
        List<Split> splits = scan.newScan().plan().splits();
        List<Integer> ids = new ArrayList<>();
        scan.newRead()
                .executeFilter()
                .createReader(splits)
                .forEachRemaining(row -> ids.add(row.getInt(0)));
        return new Found(
                ids.stream().sorted().toList(),
                splits.stream().mapToInt(split -> ((DataSplit) split).dataFiles().size()).sum());
    }

    @Override
    public void encode(RowType type, List<RowData> values, Path file) throws IOException {
        try (PositionOutputStream out =
                        table.fileIO()
                                .newOutputStream(
                                        new org.apache.paimon.fs.Path(file.toString()), false);
                FormatWriter writer =
                        FileFormat.fileFormat(table.coreOptions())
                                .createWriterFactory(table.rowType())
                                .create(out, table.coreOptions().fileCompression())) {
            for (RowData row : values) {
                writer.addElement(new FlinkRowWrapper(row));
            }
        }
    }
}
