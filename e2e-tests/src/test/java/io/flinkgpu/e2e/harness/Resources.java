package io.flinkgpu.e2e.harness;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The text files beside the tests. */
public final class Resources {
    private Resources() {}

    public static String read(String name) {
        try (InputStream in =
                requireNonNull(
                        Resources.class.getResourceAsStream("/" + name), "There is no " + name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies a folder's files into a new one, and returns the folder that holds that. */
    public static Path unpack(String folder) throws IOException, URISyntaxException {
        Path root = Scratch.newFolder(folder);
        Files.createDirectory(root.resolve(folder));
        for (String name : list(folder)) {
            Files.writeString(root.resolve(name), read(name));
        }
        return root;
    }

    /** The names of the files in a folder, which may be in a jar. */
    public static List<String> list(String folder) throws IOException, URISyntaxException {
        URI uri =
                requireNonNull(Resources.class.getResource("/" + folder), "There is no " + folder)
                        .toURI();
        try (java.nio.file.FileSystem jar =
                        uri.getScheme().equals("jar")
                                ? FileSystems.newFileSystem(uri, Map.of())
                                : null;
                Stream<Path> files = Files.list(Path.of(uri))) {
            return files.map(file -> folder + "/" + file.getFileName()).sorted().toList();
        }
    }
}
