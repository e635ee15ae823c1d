package io.flinkgpu.lakehouse.paimon.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.lakehouse.scan.ConnectorStream;
import io.flinkgpu.lakehouse.scan.TableFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.flink.FlinkRowData;
import org.apache.paimon.flink.LogicalTypeConversion;
import org.apache.paimon.format.FileFormatDiscover;
import org.apache.paimon.format.FormatReaderContext;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataFileRecordReader;
import org.apache.paimon.partition.PartitionUtils;
import org.apache.paimon.reader.RecordReaderIterator;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.types.DataField;
import org.apache.paimon.utils.FormatReaderMapping;
import org.jspecify.annotations.Nullable;

/** A data file of a Paimon table. */
final class PaimonFile implements TableFile {
    private final PaimonScan scan;
    private final FileStoreTable table;
    private final DataSplit split;
    private final DataFileMeta file;
    private final @Nullable DeletionFile deletionVector;
    private final Path path;
    private final DataFile source;

    /**
     * @param index among the files of the split
     */
    PaimonFile(PaimonScan scan, DataSplit split, int index) {
        this.scan = scan;
        this.table = scan.table();
        this.split = split;
        this.file = split.dataFiles().get(index);
        this.deletionVector = split.deletionFiles().map(vectors -> vectors.get(index)).orElse(null);
        this.path =
                new Path(file.externalPath().orElse(split.bucketPath() + "/" + file.fileName()));
        this.source = source(table.fileIO(), path, file.fileSize());
    }

    private static DataFile source(FileIO io, Path path, long length) {
        if (io.getClass() == LocalFileIO.class) {
            return new DataFile(
                    org.apache.flink.core.fs.Path.fromLocalFile(((LocalFileIO) io).toFile(path)),
                    length,
                    0);
        }
        return ConnectorStream.fileOpenedBy(
                new org.apache.flink.core.fs.Path(path.toUri()),
                length,
                () -> {
                    SeekableInputStream bytes = io.newInputStream(path);
                    return new ConnectorStream(bytes, bytes::seek);
                });
    }

    /** Old writers did not count the rows that say that a key is deleted. */
    static boolean mayHoldDeletions(DataFileMeta file) {
        return file.deleteRowCount().orElse(1L) > 0;
    }

    @Override
    public DataFile source() {
        return source;
    }

    @Override
    public String format() {
        return file.fileFormat();
    }

    @Override
    public long rowCount() {
        return file.rowCount()
                - (deletionVector == null
                        ? 0
                        : Objects.requireNonNullElse(deletionVector.cardinality(), 0L));
    }

    @Override
    public Optional<List<SchemaField>> writtenColumns() {
        return Optional.of(
                storedFields(scan.schemaOf(file)).stream().map(PaimonScan::describe).toList());
    }

    private static List<DataField> storedFields(TableSchema schema) {
        return Stream.concat(schema.fields().stream(), Stream.of(SpecialFields.VALUE_KIND))
                .toList();
    }

    /** The file's last sequence number stands for that of each row: see {@link PaimonSplit}. */
    @Override
    public Map<Integer, @Nullable Object> constants() {
        Map<Integer, @Nullable Object> constants = new HashMap<>();
        RowData partition = new FlinkRowData(split.partition());
        List<DataField> keys = table.schema().logicalPartitionType().getFields();
        for (int i = 0; i < keys.size(); i++) {
            LogicalType type = LogicalTypeConversion.toLogicalType(keys.get(i).type()).copy(true);
            constants.put(
                    keys.get(i).id(), RowData.createFieldGetter(type, i).getFieldOrNull(partition));
        }
        constants.put(SpecialFields.SEQUENCE_NUMBER.id(), file.maxSequenceNumber());
        if (!mayHoldDeletions(file)) {
            constants.put(SpecialFields.VALUE_KIND.id(), RowKind.INSERT.toByteValue());
        }
        return constants;
    }

    @Override
    public void forEachDeletedRow(LongConsumer action) throws IOException {
        if (deletionVector != null) {
            DeletionVector.read(table.fileIO(), deletionVector).forEachDeletedPosition(action);
        }
    }

    /** Paimon's reader starts at the first row of a file. */
    @Override
    public CloseableIterator<RowData> readStripes(List<SchemaField> columns, Stripes stripes)
            throws IOException {
        Map<Integer, DataField> byId =
                storedFields(table.schema()).stream()
                        .collect(Collectors.toMap(DataField::id, field -> field));
        FormatReaderMapping mapping =
                new FormatReaderMapping.Builder(
                                FileFormatDiscover.of(table.coreOptions()),
                                columns.stream().map(column -> byId.get(column.id())).toList(),
                                PaimonFile::storedFields,
                                null,
                                null,
                                null)
                        .build(format(), table.schema(), scan.schemaOf(file));
        RecordReaderIterator<InternalRow> rows =
                new RecordReaderIterator<>(
                        new DataFileRecordReader(
                                table.rowType(),
                                mapping.getReaderFactory(),
                                new FormatReaderContext(table.fileIO(), path, file.fileSize()),
                                false,
                                false,
                                mapping.getIndexMapping(),
                                mapping.getCastMapping(),
                                PartitionUtils.create(
                                        mapping.getPartitionPair(), split.partition()),
                                false,
                                null,
                                -1,
                                Map.of()));
        return CloseableIterator.adapterForIterator(
                PaimonScan.flinkRows(rows)
                        .skip(stripes.firstRow())
                        .limit(stripes.rowCount())
                        .iterator(),
                rows);
    }
}
