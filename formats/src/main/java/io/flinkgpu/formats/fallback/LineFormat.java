package io.flinkgpu.formats.fallback;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.IteratorResultIterator;
import org.apache.flink.connector.file.table.DeserializationSchemaAdapter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Flink's reader for formats that parse each line by itself, such as JSON. This subclass can also
 * read from a stream, where Flink's opens only real files.
 */
final class LineFormat extends DeserializationSchemaAdapter {
    private static final long serialVersionUID = 1L;
    private static final int READ_BYTES = 32 << 10;

    private final DeserializationSchema<RowData> schema;

    LineFormat(DeserializationSchema<RowData> schema) {
        super(schema);
        this.schema = schema;
    }

    /** Borrows the stream. */
    BulkFormat.Reader<RowData> createReader(InputStream lines) throws Exception {
        DeserializationSchema<RowData> parser = InstantiationUtil.clone(schema);
        parser.open(
                new DeserializationSchema.InitializationContext() {
                    @Override
                    public MetricGroup getMetricGroup() {
                        return new UnregisteredMetricsGroup();
                    }

                    @Override
                    public UserCodeClassLoader getUserCodeClassLoader() {
                        return SimpleUserCodeClassLoader.create(schema.getClass().getClassLoader());
                    }
                });
        return new LineReader(parser, lines);
    }

    private static final class LineReader
            implements BulkFormat.Reader<RowData>, Collector<RowData> {
        private final DeserializationSchema<RowData> parser;
        private final InputStream lines;
        private final byte[] buffer = new byte[READ_BYTES];
        private final ByteArrayOutputStream line = new ByteArrayOutputStream();

        /** Like the queue in Flink's reader, it refuses a null row: the parser sees that fail. */
        private final Queue<RowData> rows = new ArrayDeque<>();

        LineReader(DeserializationSchema<RowData> parser, InputStream lines) {
            this.parser = parser;
            this.lines = lines;
        }

        @Override
        public @Nullable RecordIterator<RowData> readBatch() throws IOException {
            int count = lines.read(buffer);
            if (count < 0 && line.size() == 0) {
                return null;
            }
            rows.clear();
            int start = 0;
            for (int at = 0; at < count; at++) {
                if (buffer[at] == '\n') {
                    line.write(buffer, start, at - start);
                    parseLine();
                    start = at + 1;
                }
            }
            if (count < 0) {
                parseLine();
            } else {
                line.write(buffer, start, count - start);
            }
            return new IteratorResultIterator<>(rows.iterator(), CheckpointedPosition.NO_OFFSET, 0);
        }

        private void parseLine() throws IOException {
            byte[] bytes = line.toByteArray();
            line.reset();
            boolean hasReturn = bytes.length > 0 && bytes[bytes.length - 1] == '\r';
            parser.deserialize(hasReturn ? Arrays.copyOf(bytes, bytes.length - 1) : bytes, this);
        }

        @Override
        public void collect(RowData row) {
            rows.add(row);
        }

        @Override
        public void close() {}
    }
}
