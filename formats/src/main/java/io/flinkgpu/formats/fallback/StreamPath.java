package io.flinkgpu.formats.fallback;

import java.io.InputStream;
import org.apache.flink.api.common.io.InputStreamFSInputWrapper;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;

/**
 * Presents a stream as a file, so that a format of Flink's that reads only whole files can read it.
 * Such a format asks the path's file system for a stream, which it reads to the end, and for a
 * length, which it only compares with that of its split. The length here is 0, and the name
 * suggests no compression.
 */
final class StreamPath extends Path {
    private static final long serialVersionUID = 1L;

    private final transient InputStream stream;

    StreamPath(InputStream stream) {
        super("stream");
        this.stream = stream;
    }

    @Override
    public FileSystem getFileSystem() {
        return new LocalFileSystem() {
            @Override
            public FileStatus getFileStatus(Path path) {
                return new Status();
            }

            @Override
            public FSDataInputStream open(Path path) {
                return new InputStreamFSInputWrapper(stream);
            }
        };
    }

    private final class Status implements FileStatus {
        @Override
        public long getLen() {
            return 0;
        }

        @Override
        public long getBlockSize() {
            return 0;
        }

        @Override
        public short getReplication() {
            return 1;
        }

        @Override
        public long getModificationTime() {
            return 0;
        }

        @Override
        public long getAccessTime() {
            return 0;
        }

        @Override
        public boolean isDir() {
            return false;
        }

        @Override
        public Path getPath() {
            return StreamPath.this;
        }
    }
}
