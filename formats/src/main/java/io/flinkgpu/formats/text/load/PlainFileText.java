package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.storage.Storage;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.annotation.Internal;

/** The text of a file that is not compressed. */
@Internal
public record PlainFileText(DataFile file) implements TextSource {
    private static final int READ_BYTES = 1 << 20;

    @Override
    public long end() {
        return file.length();
    }

    @Override
    public boolean isComplete() {
        return true;
    }

    @Override
    public InputStream open(long from, long to) throws IOException {
        ByteSource source = Storage.open(file);
        return new FilterInputStream(source.stream(from, Math.min(to, end()), READ_BYTES)) {
            @Override
            public void close() throws IOException {
                source.close();
            }
        };
    }
}
