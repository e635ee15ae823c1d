package io.flinkgpu.formats.text;

import io.flinkgpu.formats.files.ByteSource;
import io.flinkgpu.formats.files.DataFile;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** The bytes of a file as they are. */
record StoredText(DataFile file) implements TextSource {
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
        ByteSource source = ByteSource.open(file);
        return new FilterInputStream(source.stream(from, Math.min(to, end()), READ_BYTES)) {
            @Override
            public void close() throws IOException {
                source.close();
            }
        };
    }
}
