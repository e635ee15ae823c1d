package io.flinkgpu.formats.files;

import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.Path;

/** A file or folder could not be read. The message names it and the cause. */
@Internal
public final class FileReadException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MOST_NAMED = 20;

    public FileReadException(Path path, String problem) {
        super("Cannot read " + path + ": " + problem);
    }

    public FileReadException(Path path, String problem, Throwable cause) {
        super("Cannot read " + path + ": " + problem + " (" + cause + ")", cause);
    }

    /** For a failure that no later work on the GPU survives. Damage in a file can cause one. */
    public static FileReadException ofLostDevice(Stream<DataFile> decoded, Throwable cause) {
        List<Path> paths = decoded.map(DataFile::path).distinct().toList();
        return new FileReadException(
                paths.get(0),
                "the GPU failed while decoding it"
                        + (paths.size() == 1
                                ? ""
                                : " with "
                                        + paths.subList(1, Math.min(paths.size(), MOST_NAMED))
                                        + (paths.size() > MOST_NAMED ? " and others" : ""))
                        + "; to see whether the data is damaged, read it with table.gpu.engine set to 'host'",
                cause);
    }
}
