package io.flinkgpu.benchmarks.everyday;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One of this package's SQL files, cut into named sections at lines such as "-- table events".
 *
 * @param preamble what comes before the first section
 */
record SqlFile(String preamble, Map<String, String> sections) {

    /**
     * @param keyword the first word of the comment that starts a section
     */
    static SqlFile read(String resource, String keyword) {
        try (InputStream bytes = SqlFile.class.getResourceAsStream(resource)) {
            String text =
                    new String(
                            requireNonNull(bytes, resource).readAllBytes(), StandardCharsets.UTF_8);
            List<String> pieces = List.of(text.split("(?m)^-- " + keyword + " ", -1));
            Map<String, String> sections = new LinkedHashMap<>();
            for (String piece : pieces.subList(1, pieces.size())) {
                String[] nameAndBody = piece.split("\\R", 2);
                sections.put(nameAndBody[0], nameAndBody[1].strip());
            }
            return new SqlFile(pieces.get(0), sections);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + resource, e);
        }
    }

    String section(String name) {
        return requireNonNull(sections.get(name), name);
    }
}
