package io.flinkgpu.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Tells whether the files of a Flink installation have changed. */
final class Checksums {
    private Checksums() {}

    static Map<Path, Long> of(Path root) throws IOException {
        Map<Path, Long> checksums = new TreeMap<>();
        for (String part : List.of("lib", "conf", "plugins")) {
            try (Stream<Path> files = Files.walk(root.resolve(part))) {
                for (Path file : files.toList()) {
                    CRC32 checksum = new CRC32();
                    checksum.update(
                            Files.isDirectory(file) ? new byte[0] : Files.readAllBytes(file));
                    checksums.put(file, checksum.getValue());
                }
            }
        }
        return checksums;
    }
}
