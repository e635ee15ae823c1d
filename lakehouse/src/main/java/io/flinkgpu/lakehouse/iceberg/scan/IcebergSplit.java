package io.flinkgpu.lakehouse.iceberg.scan;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.lakehouse.scan.ConnectorSplit;
import io.flinkgpu.lakehouse.scan.FileGroup;
import io.flinkgpu.lakehouse.scan.FileGroup.EqualityDeletes;
import io.flinkgpu.lakehouse.scan.TableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.iceberg.BaseCombinedScanTask;
import org.apache.iceberg.CombinedScanTask;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.flink.source.DataIterator;
import org.apache.iceberg.types.Types;

/**
 * A split of an Iceberg table: ranges of data files, each with the files of deletes that apply to
 * it.
 */
final class IcebergSplit implements ConnectorSplit {
    private final IcebergScan scan;
    private final CombinedScanTask task;
    private final List<IcebergFile.Data> files;

    IcebergSplit(IcebergScan scan, CombinedScanTask task) {
        this.scan = scan;
        this.task = task;
        this.files = task.files().stream().map(range -> new IcebergFile.Data(scan, range)).toList();
    }

    @Override
    public List<TableFile> files() {
        return List.copyOf(files);
    }

    @Override
    public List<FileGroup> groups() {
        return files.stream().map(this::group).toList();
    }

    private FileGroup group(IcebergFile.Data file) {
        FileScanTask range = file.task();
        if (range.file().keyMetadata() != null
                || range.deletes().stream().anyMatch(deletes -> deletes.keyMetadata() != null)) {
            throw new DeclinedException("it is encrypted", null);
        }
        Map<List<Integer>, List<TableFile>> byKey = new LinkedHashMap<>();
        for (DeleteFile deletes : range.deletes()) {
            if (deletes.content() == FileContent.EQUALITY_DELETES) {
                byKey.computeIfAbsent(deletes.equalityFieldIds(), ids -> new ArrayList<>())
                        .add(new IcebergFile(scan, deletes));
            }
        }
        return new FileGroup.Single(
                file,
                byKey.entrySet().stream()
                        .map(
                                deletes ->
                                        new EqualityDeletes(
                                                deletes.getKey().stream().map(this::key).toList(),
                                                deletes.getValue()))
                        .toList());
    }

    private SchemaField key(int fieldId) {
        Types.NestedField column = scan.schema().asStruct().field(fieldId);
        if (column == null) {
            throw new DeclinedException(
                    "its equality deletes name a field that is nested or has been dropped", null);
        }
        return IcebergScan.describe(column);
    }

    @Override
    public CloseableIterator<RowData> read(String[] temporaryFolders) {
        DataIterator<RowData> rows = scan.read(task);
        return CloseableIterator.adapterForIterator(rows, rows);
    }

    @Override
    public Stream<ConnectorSplit> divide() {
        return task.files().stream()
                .map(range -> new IcebergSplit(scan, new BaseCombinedScanTask(range)));
    }

    @Override
    public byte[] serialize() throws IOException {
        return scan.serialize(task);
    }
}
