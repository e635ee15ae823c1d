package io.flinkgpu.packaging;

import static org.apache.flink.util.Preconditions.checkState;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.apache.flink.annotation.Internal;

/**
 * The build step that writes the release tarball, straight from the built jars and with no staging
 * copy.
 *
 * <p>Jars are compressed already, so gzip only stores them. The assembly plugin cannot be told
 * that, and would deflate cuDF's hundreds of megabytes again in every build.
 *
 * <p>cuDF is for Linux on x86-64, so DuckDB's libraries for other platforms are left out.
 */
@Internal
public final class Tarball {
    private static final int BUFFER_BYTES = 1 << 20;

    private static final Pattern OTHER_PLATFORMS =
            Pattern.compile("libduckdb_java\\.so_(?!linux_amd64$).*");

    private Tarball() {}

    /** The arguments are the checkout, the version and the file to write. */
    public static void main(String[] arguments) throws IOException {
        String version = arguments[1];
        Path tarball = Path.of(arguments[2]);
        Path draft = tarball.resolveSibling(tarball.getFileName() + ".draft");
        GzipParameters stored = new GzipParameters();
        stored.setCompressionLevel(Deflater.NO_COMPRESSION);
        stored.setBufferSize(BUFFER_BYTES);
        try (TarArchiveOutputStream tar =
                new TarArchiveOutputStream(
                        new BufferedOutputStream(
                                new GzipCompressorOutputStream(
                                        Files.newOutputStream(draft), stored),
                                BUFFER_BYTES))) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Map.Entry<String, Path> file :
                    contents(Path.of(arguments[0]), version).entrySet()) {
                TarArchiveEntry entry =
                        new TarArchiveEntry("flink-gpu-" + version + "/" + file.getKey());
                entry.setSize(Files.size(file.getValue()));
                entry.setMode(file.getKey().matches("bin/.*|.*\\.sh") ? 0755 : 0644);
                tar.putArchiveEntry(entry);
                Files.copy(file.getValue(), tar);
                tar.closeArchiveEntry();
            }
        }
        Files.move(draft, tarball, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The files by their names in the tarball. */
    private static Map<String, Path> contents(Path checkout, String version) throws IOException {
        Map<String, Path> contents = new TreeMap<>();
        for (String name :
                List.of(
                        "bin",
                        "LICENSE",
                        "NOTICE",
                        "README.md",
                        "docs",
                        "examples/README.md",
                        "examples/pom.xml",
                        "examples/sql",
                        "examples/deploy",
                        "examples/src/main")) {
            try (Stream<Path> files = Files.walk(checkout.resolve(name))) {
                files.filter(Files::isRegularFile)
                        .forEach(file -> contents.put(checkout.relativize(file).toString(), file));
            }
        }
        contents.put("Dockerfile", checkout.resolve("dist/Dockerfile"));
        Path target = checkout.resolve("dist/target");
        add(contents, "plugin", target.resolve("flink-gpu-" + version + ".jar"));
        add(contents, "lib", checkout.resolve("cli/target/flink-gpu-cli-" + version + ".jar"));
        add(contents, "lib", checkout.resolve("benchmarks/target/benchmarks-" + version + ".jar"));
        for (String library :
                Files.readString(target.resolve("libraries.txt"))
                        .strip()
                        .split(File.pathSeparator, -1)) {
            Path jar = Path.of(library);
            String name = jar.getFileName().toString();
            add(
                    contents,
                    name.startsWith("cudf-") ? "cudf" : "lib",
                    name.startsWith("duckdb_jdbc-") ? trimmed(jar, target.resolve(name)) : jar);
        }
        return contents;
    }

    /** Copies the entries as they are, without compressing them again. */
    private static Path trimmed(Path jar, Path copy) throws IOException {
        try (ZipFile whole = ZipFile.builder().setPath(jar).get();
                ZipArchiveOutputStream out = new ZipArchiveOutputStream(copy)) {
            whole.copyRawEntries(out, entry -> !OTHER_PLATFORMS.matcher(entry.getName()).matches());
        }
        return copy;
    }

    private static void add(Map<String, Path> contents, String folder, Path jar) {
        Path other = contents.put(folder + "/" + jar.getFileName(), jar);
        checkState(other == null, "%s and %s would get one name in the tarball", jar, other);
    }
}
