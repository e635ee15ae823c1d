package io.flinkgpu.formats.files;

import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;

/** Thrown if a file or folder cannot be read. The message names it and the cause. */
@Internal
public final class FileReadException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public FileReadException(Path path, String problem) {
        super("Cannot read " + path + ": " + problem);
    }

    public FileReadException(Path path, String problem, Throwable cause) {
        super("Cannot read " + path + ": " + problem + " (" + cause + ")", cause);
    }
}
