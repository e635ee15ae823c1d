package io.flinkgpu.cli.compare.rows;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/** The rows of one run in a temporary file, in the order in which they came. */
@Internal
public record RowFile(Path file, RowType type, long count) {
    static final int BUFFER_BYTES = 1 << 16;

    /** Makes a new file in a folder that the caller deletes. */
    public static RowFile write(Iterator<RowData> rows, RowType type, Path folder)
            throws IOException {
        Path file = Files.createTempFile(folder, "rows", null);
        RowDataSerializer serializer = new RowDataSerializer(type);
        long count = 0;
        try (DataOutputViewStreamWrapper out = output(file)) {
            for (; rows.hasNext(); count++) {
                serializer.serialize(rows.next(), out);
            }
        }
        return new RowFile(file, type, count);
    }

    Reader read() throws IOException {
        return new Reader(input(file), new RowDataSerializer(type));
    }

    static DataOutputViewStreamWrapper output(Path file) throws IOException {
        return new DataOutputViewStreamWrapper(
                new BufferedOutputStream(Files.newOutputStream(file), BUFFER_BYTES));
    }

    static DataInputViewStreamWrapper input(Path file) throws IOException {
        return new DataInputViewStreamWrapper(
                new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES));
    }

    /** Gives {@link #count} rows. */
    record Reader(DataInputViewStreamWrapper in, RowDataSerializer serializer)
            implements Closeable {
        RowData next() throws IOException {
            return serializer.deserialize(in);
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
