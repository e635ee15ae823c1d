package io.flinkgpu.formats.arrow;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.row.BatchRow;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.IteratorResultIterator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads Arrow IPC files as rows, for Flink's own file source. */
record ArrowRowFormat(RowType type) implements BulkFormat<RowData, FileSourceSplit> {
    private static final int ROWS_AT_A_TIME = 4096;

    @Override
    public Reader<RowData> createReader(Configuration config, FileSourceSplit split) {
        return new Rows(split, type);
    }

    @Override
    public Reader<RowData> restoreReader(Configuration config, FileSourceSplit split) {
        return new Rows(split, type);
    }

    @Override
    public boolean isSplittable() {
        return false;
    }

    @Override
    public TypeInformation<RowData> getProducedType() {
        return InternalTypeInfo.of(type);
    }

    /** A position is a record batch and the rows of it that were read. */
    private static final class Rows implements Reader<RowData> {
        private final ArrowFile file;
        private final BufferAllocator allocator = new RootAllocator();
        private final RowData.FieldGetter[] getters;
        private int block;
        private long read;
        private boolean loaded;

        Rows(FileSourceSplit split, RowType type) {
            file =
                    new ArrowFile(
                            new DataFile(
                                    split.path(), split.fileSize(), split.fileModificationTime()),
                            type.getFields().stream()
                                    .map(
                                            field ->
                                                    new ScanColumn(
                                                            field.getName(),
                                                            field.getType(),
                                                            ScanColumn.Origin.FILE))
                                    .toList());
            getters =
                    IntStream.range(0, type.getFieldCount())
                            .mapToObj(
                                    i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i))
                            .toArray(RowData.FieldGetter[]::new);
            CheckpointedPosition start =
                    split.getReaderPosition().orElse(new CheckpointedPosition(0, 0));
            block = (int) start.getOffset();
            read = start.getRecordsAfterOffset();
        }

        @Override
        public @Nullable RecordIterator<RowData> readBatch() {
            while (!loaded || file.remaining() == 0) {
                if (loaded) {
                    block++;
                    read = 0;
                }
                if (block >= file.blocks().size()) {
                    return null;
                }
                file.load(block);
                file.skip((int) read);
                loaded = true;
            }
            List<RowData> rows = take(Math.min(file.remaining(), ROWS_AT_A_TIME));
            read += rows.size();
            return new IteratorResultIterator<>(rows.iterator(), block, read - rows.size());
        }

        private List<RowData> take(int count) {
            List<RowData> rows = new ArrayList<>(count);
            try (Batch batch = file.peek(count, allocator)) {
                BatchRow view = new BatchRow(batch);
                for (int i = 0; i < count; i++) {
                    view.moveTo(i);
                    GenericRowData row = new GenericRowData(getters.length);
                    for (int field = 0; field < getters.length; field++) {
                        row.setField(field, getters[field].getFieldOrNull(view));
                    }
                    rows.add(row);
                }
            }
            file.skip(count);
            return rows;
        }

        @Override
        public void close() {
            try (allocator) {
                file.close();
            }
        }
    }
}
