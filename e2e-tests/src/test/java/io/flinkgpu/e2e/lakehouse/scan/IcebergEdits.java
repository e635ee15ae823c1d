package io.flinkgpu.e2e.lakehouse.scan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;

/** Changes an Iceberg table with Iceberg's own library, also in ways that Flink's SQL cannot. */
final class IcebergEdits {
    private final Table table;

    IcebergEdits(Lake lake, String name) {
        this.table =
                new HadoopTables(new Configuration())
                        .load(
                                lake.warehouse()
                                        .resolve("db")
                                        .resolve(name)
                                        .toUri()
                                        .toString()
                                        .replaceAll("/$", ""));
    }

    Table table() {
        table.refresh();
        return table;
    }

    /**
     * @param rows by the names of their columns; any other column is NULL
     */
    void append(List<Map<String, Object>> rows) throws IOException {
        RowDelta commit = table().newRowDelta();
        write(records(rows)).forEach(commit::addRows);
        commit.commit();
    }

    private List<Record> records(List<Map<String, Object>> rows) {
        return rows.stream().<Record>map(GenericRecord.create(table.schema())::copy).toList();
    }

    private Map<PartitionKey, List<Record>> byPartition(List<Record> rows) {
        Map<PartitionKey, List<Record>> partitions = new LinkedHashMap<>();
        for (Record row : rows) {
            PartitionKey key = new PartitionKey(table.spec(), table.schema());
            key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
            partitions.computeIfAbsent(key, unused -> new ArrayList<>()).add(row);
        }
        return partitions;
    }

    private List<DataFile> write(List<Record> rows) throws IOException {
        List<DataFile> files = new ArrayList<>();
        for (Map.Entry<PartitionKey, List<Record>> partition : byPartition(rows).entrySet()) {
            DataWriter<Record> writer =
                    new GenericFileWriterFactory.Builder(table)
                            .build()
                            .newDataWriter(newFile(), table.spec(), partition.getKey());
            try (writer) {
                writer.write(partition.getValue());
            }
            files.add(writer.toDataFile());
        }
        return files;
    }

    /** Deletes what equals one of the rows in these columns, and is in the same partition. */
    void deleteEqual(List<String> columns, List<Map<String, Object>> rows) throws IOException {
        RowDelta commit = table().newRowDelta();
        GenericFileWriterFactory writers =
                new GenericFileWriterFactory.Builder(table)
                        .equalityDeleteRowSchema(table.schema())
                        .equalityFieldIds(
                                columns.stream()
                                        .mapToInt(
                                                column ->
                                                        table.schema().findField(column).fieldId())
                                        .toArray())
                        .build();
        for (Map.Entry<PartitionKey, List<Record>> partition :
                byPartition(records(rows)).entrySet()) {
            EqualityDeleteWriter<Record> writer =
                    writers.newEqualityDeleteWriter(newFile(), table.spec(), partition.getKey());
            try (writer) {
                writer.write(partition.getValue());
            }
            commit.addDeletes(writer.toDeleteFile());
        }
        commit.commit();
    }

    /** Deletes rows of every file: with files of positions, or from version 3 on with vectors. */
    void deletePositions(LongPredicate deleted) throws IOException {
        RowDelta commit =
                table().newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        try (CloseableIterable<FileScanTask> files = table.newScan().planFiles()) {
            for (FileScanTask file : files) {
                long[] positions =
                        LongStream.range(0, file.file().recordCount()).filter(deleted).toArray();
                if (positions.length > 0) {
                    commit.addDeletes(
                            TableUtil.formatVersion(table) < 3
                                    ? positionFile(file, positions)
                                    : vector(file, positions, commit));
                }
            }
        }
        commit.commit();
    }

    private DeleteFile positionFile(FileScanTask file, long[] positions) throws IOException {
        PositionDeleteWriter<Record> writer =
                new GenericFileWriterFactory.Builder(table)
                        .build()
                        .newPositionDeleteWriter(newFile(), file.spec(), file.partition());
        try (writer) {
            for (long position : positions) {
                writer.write(PositionDelete.<Record>create().set(file.file().location(), position));
            }
        }
        return writer.toDeleteFile();
    }

    /** A file has one vector, so the new one takes in the last. */
    private DeleteFile vector(FileScanTask file, long[] positions, RowDelta commit)
            throws IOException {
        List<DeleteFile> last =
                file.deletes().stream()
                        .filter(deletes -> deletes.format() == FileFormat.PUFFIN)
                        .toList();
        BaseDVFileWriter writer =
                new BaseDVFileWriter(
                        OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(),
                        path ->
                                last.isEmpty()
                                        ? null
                                        : new BaseDeleteLoader(table.io()::newInputFile)
                                                .loadPositionDeletes(last, path));
        try (writer) {
            for (long position : positions) {
                writer.delete(file.file().location(), position, file.spec(), file.partition());
            }
        }
        last.forEach(commit::removeDeletes);
        return writer.result().deleteFiles().get(0);
    }

    /** Writes all rows again, in the present schema and partitioning. */
    void compact() throws IOException {
        List<Record> rows = new ArrayList<>();
        try (CloseableIterable<Record> read = IcebergGenerics.read(table()).build()) {
            read.forEach(rows::add);
        }
        OverwriteFiles commit = table.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
        write(rows).forEach(commit::addFile);
        commit.commit();
    }

    private EncryptedOutputFile newFile() {
        return OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile();
    }
}
