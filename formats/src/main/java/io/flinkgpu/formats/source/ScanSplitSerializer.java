package io.flinkgpu.formats.source;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.ScanSplit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/** Serializes splits, for their way from the JobManager to a task. */
final class ScanSplitSerializer implements SimpleVersionedSerializer<ScanSplit> {
    @Override
    public int getVersion() {
        return 3;
    }

    @Override
    public byte[] serialize(ScanSplit split) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        write(split, out);
        return out.getCopyOfBuffer();
    }

    @Override
    public ScanSplit deserialize(int version, byte[] bytes) throws IOException {
        return read(new DataInputDeserializer(bytes));
    }

    static void write(ScanSplit split, DataOutputView out) throws IOException {
        out.writeInt(split.number());
        out.writeInt(split.parts().size());
        for (FilePart part : split.parts()) {
            Path.serializeToDataOutputView(part.file().path(), out);
            out.writeLong(part.file().length());
            out.writeLong(part.file().modificationTime());
            out.writeUTF(part.file().version());
            out.writeLong(part.file().listing());
            out.writeInt(part.firstBlock());
            out.writeInt(part.endBlock());
            out.writeLong(part.rows());
            out.writeLong(part.bytes());
            out.writeInt(part.connectorSplit().capacity());
            out.write(part.connectorSplit().array());
        }
    }

    static ScanSplit read(DataInputView in) throws IOException {
        int number = in.readInt();
        List<FilePart> parts = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            Path path = Objects.requireNonNull(Path.deserializeFromDataInputView(in));
            DataFile file =
                    new DataFile(path, in.readLong(), in.readLong(), in.readUTF(), in.readLong());
            parts.add(
                    new FilePart(
                            file,
                            in.readInt(),
                            in.readInt(),
                            in.readLong(),
                            in.readLong(),
                            readBytes(in)));
        }
        return new ScanSplit(number, parts);
    }

    private static ByteBuffer readBytes(DataInputView in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
