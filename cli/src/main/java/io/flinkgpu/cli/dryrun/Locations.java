package io.flinkgpu.cli.dryrun;

import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/** Looks at the paths in the options of tables and catalogs. */
@Internal
public final class Locations {
    private Locations() {}

    /** False if only a connector's own file system could tell. */
    public static boolean isMissing(String location) throws IOException {
        Path path = new Path(location);
        try {
            return !path.getFileSystem().exists(path);
        } catch (UnsupportedFileSystemSchemeException e) {
            return false;
        }
    }

    /** Whether one is the other, or lies inside it. Their schemes are not compared. */
    public static boolean overlap(String first, String second) {
        String one = folder(first);
        String other = folder(second);
        return one.startsWith(other) || other.startsWith(one);
    }

    private static String folder(String location) {
        Path path = new Path(location);
        URI uri =
                (path.isAbsolute() || path.toUri().getAuthority() != null
                                ? path
                                : path.makeQualified(FileSystem.getLocalFileSystem()))
                        .toUri();
        return Objects.toString(uri.getAuthority(), "")
                + uri.getPath().replaceFirst("/*$", Path.SEPARATOR);
    }
}
