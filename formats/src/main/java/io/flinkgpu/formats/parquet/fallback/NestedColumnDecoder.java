package io.flinkgpu.formats.parquet.fallback;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.formats.parquet.metadata.StoredColumn;
import io.flinkgpu.formats.parquet.page.ChunkPageReader;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.HostColumn;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.row.BatchWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.flink.formats.parquet.vector.reader.NestedColumnReader;
import org.apache.flink.formats.parquet.vector.type.ParquetField;
import org.apache.flink.formats.parquet.vector.type.ParquetGroupField;
import org.apache.flink.formats.parquet.vector.type.ParquetPrimitiveField;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.RowColumnVector;
import org.apache.flink.table.data.columnar.vector.TimestampColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.data.columnar.vector.heap.HeapArrayVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapIntVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapLongVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapMapVector;
import org.apache.flink.table.data.columnar.vector.heap.HeapRowVector;
import org.apache.flink.table.data.columnar.vector.writable.WritableColumnVector;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Decodes the used leaves of a nested column with Flink's reader. That reader does not know
 * timestamps of 64 bits, so they are read as integers and then converted.
 */
final class NestedColumnDecoder implements ColumnDecoder {
    private static final ColumnVector UNREAD = row -> true;

    private final LogicalType type;
    private final ParquetField nesting;
    private final boolean utcTimestamps;
    private final NestedColumnReader reader;
    private VectorizedColumnBatch decoded = new VectorizedColumnBatch(new ColumnVector[0]);

    /**
     * @param pages those of each leaf
     */
    NestedColumnDecoder(
            StoredColumn column,
            Map<ColumnDescriptor, ChunkPageReader> pages,
            boolean utcTimestamps) {
        this.type = column.type();
        this.nesting = requireNonNull(column.nesting());
        this.utcTimestamps = utcTimestamps;
        PageReadStore store =
                new PageReadStore() {
                    @Override
                    public PageReader getPageReader(ColumnDescriptor leaf) {
                        return requireNonNull(pages.get(leaf));
                    }

                    @Override
                    public long getRowCount() {
                        return pages.values().iterator().next().getRowCount();
                    }
                };
        this.reader = new NestedColumnReader(utcTimestamps, store, withTicksAsIntegers(nesting));
    }

    private static ParquetField withTicksAsIntegers(ParquetField field) {
        if (field instanceof ParquetPrimitiveField leaf) {
            return holdsTicks(leaf)
                    ? new ParquetPrimitiveField(
                            new BigIntType(), leaf.isRequired(), leaf.getDescriptor(), leaf.getId())
                    : leaf;
        }
        return new ParquetGroupField(
                field.getType(),
                field.getRepetitionLevel(),
                field.getDefinitionLevel(),
                field.isRequired(),
                ((ParquetGroupField) field)
                        .getChildren().stream()
                                .map(NestedColumnDecoder::withTicksAsIntegers)
                                .toList());
    }

    private static boolean holdsTicks(ParquetPrimitiveField leaf) {
        return leaf.getType().is(LogicalTypeFamily.TIMESTAMP)
                && leaf.getDescriptor().getPrimitiveType().getPrimitiveTypeName()
                        == PrimitiveTypeName.INT64;
    }

    @Override
    public void decode(int rows) throws IOException {
        WritableColumnVector vector = newVector(nesting, rows);
        reader.readToVector(rows, vector);
        decoded = new VectorizedColumnBatch(new ColumnVector[] {asDeclared(vector, nesting, type)});
    }

    /** Flink's reader fills the outermost vector, and replaces all those inside it. */
    private static WritableColumnVector newVector(ParquetField field, int rows) {
        if (!(field instanceof ParquetGroupField group)) {
            return new HeapIntVector(0);
        }
        WritableColumnVector[] children =
                group.getChildren().stream()
                        .map(child -> newVector(child, 0))
                        .toArray(WritableColumnVector[]::new);
        return switch (field.getType().getTypeRoot()) {
            case ROW -> new HeapRowVector(rows, children);
            case ARRAY -> new HeapArrayVector(rows, children[0]);
            default -> new HeapMapVector(rows, children[0], children[1]);
        };
    }

    /** Adds the fields that were not read, and makes timestamps of integers. */
    private ColumnVector asDeclared(ColumnVector vector, ParquetField field, LogicalType declared) {
        if (field instanceof ParquetPrimitiveField leaf) {
            return holdsTicks(leaf)
                    ? new Timestamps(
                            (HeapLongVector) vector,
                            leaf.getDescriptor().getPrimitiveType(),
                            utcTimestamps)
                    : vector;
        }
        ParquetGroupField group = (ParquetGroupField) field;
        List<ParquetField> read = group.getChildren();
        List<LogicalType> types = PhysicalType.childTypes(declared);
        if (vector instanceof HeapRowVector rows) {
            ColumnVector[] fields = new ColumnVector[types.size()];
            Arrays.fill(fields, UNREAD);
            for (int i = 0; i < read.size(); i++) {
                int position = StoredColumn.declaredPosition(declared, group, i);
                fields[position] =
                        asDeclared(rows.getFields()[i], read.get(i), types.get(position));
            }
            return new Rows(rows, new VectorizedColumnBatch(fields));
        }
        if (vector instanceof HeapArrayVector arrays) {
            arrays.setChild(asDeclared(arrays.getChild(), read.get(0), types.get(0)));
        } else {
            HeapMapVector maps = (HeapMapVector) vector;
            List<LogicalType> entry = types.get(0).getChildren();
            maps.setKeys(asDeclared(maps.getKeyColumnVector(), read.get(0), entry.get(0)));
            maps.setValues(asDeclared(maps.getValueColumnVector(), read.get(1), entry.get(1)));
        }
        return vector;
    }

    @Override
    public HostColumn copy(int from, int rows, BufferAllocator allocator) {
        try (BatchWriter writer = new BatchWriter(List.of(type), allocator, rows)) {
            ColumnarRowData row = new ColumnarRowData(decoded);
            for (int i = 0; i < rows; i++) {
                row.setRowId(from + i);
                writer.write(row);
            }
            try (Batch batch = writer.take()) {
                return (HostColumn) batch.column(0).retain();
            }
        }
    }

    private record Rows(ColumnVector read, VectorizedColumnBatch fields)
            implements RowColumnVector {
        @Override
        public boolean isNullAt(int row) {
            return read.isNullAt(row);
        }

        @Override
        public ColumnarRowData getRow(int row) {
            return new ColumnarRowData(fields, row);
        }
    }

    private record Timestamps(HeapLongVector ticks, PrimitiveType stored, boolean utc)
            implements TimestampColumnVector {
        @Override
        public boolean isNullAt(int row) {
            return ticks.isNullAt(row);
        }

        @Override
        public TimestampData getTimestamp(int row, int precision) {
            return ParquetJavaColumnReader.timestamp(ticks.getLong(row), stored, utc);
        }
    }
}
