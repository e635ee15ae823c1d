package io.flinkgpu.formats.arrow;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.adapter.arrow.FromArrow;
import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.storage.Storage;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Scope;
import io.flinkgpu.runtime.memory.BatchTooLargeException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.flink.util.IOUtils;

/**
 * Reads an Arrow IPC file. It holds one record batch in memory at a time, and copies the wanted
 * rows and columns out of it.
 */
final class ArrowFile implements AutoCloseable {
    private final DataFile file;
    private final List<ScanColumn> columns;
    private final Scope resources = new Scope();
    private final FileAllocator fileMemory = resources.own(new FileAllocator());
    private final ArrowFileReader reader;
    private final FromArrow copier;
    private final List<FieldVector> vectors = new ArrayList<>();
    private int rowCount;
    private int position;
    private long rowBytes;

    /** Reads the footer. The columns are found by name. */
    ArrowFile(DataFile file, List<ScanColumn> columns) {
        this.file = file;
        this.columns = columns;
        try {

            reader =
                    resources.own(
                            new CheckedArrowReader(
                                    new Channel(resources.own(Storage.open(file)), file.length()),
                                    fileMemory));
            copier = new FromArrow(reader);
            reader.getVectorSchemaRoot();
            columns.forEach(this::checkColumn);
        } catch (IOException | RuntimeException | LinkageError | VirtualMachineError e) {
            IOUtils.closeQuietly(resources);
            throw failure(
                    "it is not an Arrow IPC file, or its footer or a dictionary is damaged", e);
        }
    }

    private void checkColumn(ScanColumn column) {
        FieldVector vector = root().getVector(column.name());
        if (vector == null) {
            throw new FileReadException(
                    file.path(),
                    "it has no column "
                            + column.name()
                            + ", but "
                            + root().getSchema().getFields());
        }
        if (!copier.reads(vector, column.type())) {
            Field field = copier.values(vector).getField();
            String stored =
                    field.getType()
                            + (field.getChildren().isEmpty() ? "" : " of " + field.getChildren());
            throw new FileReadException(
                    file.path(),
                    "its column %s is %s, which cannot be read as %s; declare the type that the file has"
                            .formatted(column.name(), stored, column.type().asSummaryString()));
        }
    }

    /** Where the record batches lie. */
    List<ArrowBlock> blocks() {
        try {
            return reader.getRecordBlocks();
        } catch (IOException e) {
            throw failure("its footer is damaged", e);
        }
    }

    /** Reads a record batch in the place of the last. */
    void load(int block) {
        vectors.clear();
        fileMemory.forgetFreed();
        try {
            checkState(reader.loadRecordBatch(blocks().get(block)), "The file ends early");
            columns.forEach(column -> vectors.add(root().getVector(column.name())));
            rowCount = root().getRowCount();
            rowBytes = estimateRowBytes();
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
            throw failure(
                    "record batch " + block + " is damaged, or the library of its codec is missing",
                    e);
        }
        position = 0;
    }

    /** The rows of the record batch that have not been skipped. */
    int remaining() {
        return rowCount - position;
    }

    /** About how many bytes a row of the wanted columns has. */
    long rowBytes() {
        return rowBytes;
    }

    private long estimateRowBytes() {
        return vectors.stream()
                .mapToLong(
                        vector ->
                                Math.max(
                                                Long.BYTES * mostValues(vector),
                                                vector.getBufferSize() + wordBytes(vector))
                                        / Math.max(1, rowCount))
                .sum();
    }

    /** At any depth. Copying lists their positions on the heap, however small the values are. */
    private static long mostValues(FieldVector vector) {
        return vector.getChildrenFromFields().stream()
                .mapToLong(ArrowFile::mostValues)
                .reduce(vector.getValueCount(), Math::max);
    }

    /** About how many bytes the words take that a vector's indexes stand for, at any depth. */
    private long wordBytes(FieldVector vector) {
        if (vector.getField().getDictionary() == null) {
            return vector.getChildrenFromFields().stream().mapToLong(this::wordBytes).sum();
        }
        FieldVector words = copier.values(vector);
        return (long) vector.getValueCount()
                * words.getBufferSize()
                / Math.max(1, words.getValueCount());
    }

    /** Copies the next rows into host columns, which the caller closes, and does not move on. */
    Batch peek(int rows, BufferAllocator allocator) {
        try {
            return Batch.build(
                    vectors.size(),
                    rows,
                    i ->
                            copier.copy(
                                    vectors.get(i),
                                    columns.get(i).type(),
                                    columns.get(i).usedType(),
                                    position,
                                    rows,
                                    allocator));
        } catch (OutOfMemoryException | BatchTooLargeException forTheCallerToRetry) {
            throw forTheCallerToRetry;
        } catch (RuntimeException e) {
            throw failure("a record batch is damaged", e);
        } catch (OutOfMemoryError e) {
            throw failure("a record batch is damaged, or its lists are too long for the heap", e);
        }
    }

    void skip(int rows) {
        position += rows;
    }

    private VectorSchemaRoot root() {
        try {
            return reader.getVectorSchemaRoot();
        } catch (IOException e) {
            throw failure("its footer is damaged", e);
        }
    }

    private FileReadException failure(String problem, Throwable cause) {
        return cause instanceof FileReadException known
                ? known
                : new FileReadException(file.path(), problem, cause);
    }

    @Override
    public void close() {
        resources.close();
    }

    /** What Arrow's reader wants of a file. The source is closed by its owner. */
    private static final class Channel implements SeekableByteChannel {
        private final ByteSource source;
        private final long size;
        private long position;

        Channel(ByteSource source, long size) {
            this.source = source;
            this.size = size;
        }

        @Override
        public int read(ByteBuffer target) throws IOException {
            if (position >= size) {
                return -1;
            }
            int length = (int) Math.min(target.remaining(), size - position);
            source.read(position, target.slice(target.position(), length));
            target.position(target.position() + length);
            position += length;
            return length;
        }

        @Override
        public long position() {
            return position;
        }

        @Override
        public SeekableByteChannel position(long newPosition) {
            position = newPosition;
            return this;
        }

        @Override
        public long size() {
            return size;
        }

        @Override
        public int write(ByteBuffer bytes) {
            throw new NonWritableChannelException();
        }

        @Override
        public SeekableByteChannel truncate(long newSize) {
            throw new NonWritableChannelException();
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
