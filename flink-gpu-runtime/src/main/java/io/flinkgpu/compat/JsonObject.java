package io.flinkgpu.compat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonValue;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonProcessingException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationFeature;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.jspecify.annotations.Nullable;

/** Builds a JSON object for a report, and prints or reads one with Flink's shaded Jackson. */
@Internal
public final class JsonObject {
    @JsonValue private final Map<String, @Nullable Object> members = new LinkedHashMap<>();

    /**
     * @param value a string, number, boolean, record or {@code JsonObject}, or a collection or map
     *     of those
     */
    public JsonObject put(String name, @Nullable Object value) {
        members.put(name, value);
        return this;
    }

    /** Adds an empty object, and returns it to be filled. */
    public JsonObject putObject(String name) {
        JsonObject child = new JsonObject();
        put(name, child);
        return child;
    }

    /** Adds an empty array, and returns it to be filled. */
    public List<Object> putArray(String name) {
        List<Object> elements = new ArrayList<>();
        put(name, elements);
        return elements;
    }

    /**
     * Reads a report into records, which may leave out members. Gives nothing if the file has
     * another shape.
     */
    public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        try {
            return Optional.ofNullable(
                    new ObjectMapper()
                            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                            .readValue(file.toFile(), type));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    public String toPrettyString() {
        try {
            return new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(this);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
