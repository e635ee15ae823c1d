package io.flinkgpu.benchmarks.run;

import io.flinkgpu.benchmarks.answer.Answer;
import io.flinkgpu.benchmarks.data.DataSet;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.util.InstantiationUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores DuckDB's answers beside the data, so that later runs are checked without running DuckDB
 * again. The key is the query's text and the data's manifest. An answer that cannot be read or
 * written counts as absent.
 */
record AnswerCache(Path data) {
    private static final Logger LOG = LoggerFactory.getLogger(AnswerCache.class);
    private static final ObjectInputFilter VALUES_ONLY =
            ObjectInputFilter.Config.createFilter(
                    "java.lang.*;java.math.*;java.time.*;java.util.*;%s;!*"
                            .formatted(Answer.class.getName()));

    void put(String sql, Answer answer) {
        try {
            Path file = file(sql);
            Files.createDirectories(file.getParent());
            Files.write(file, InstantiationUtil.serializeObject(answer));
        } catch (IOException e) {
            LOG.warn("Cannot keep DuckDB's answer under {}: {}", data, e.toString());
        }
    }

    Optional<Answer> get(String sql) {
        try (BufferedInputStream bytes = new BufferedInputStream(Files.newInputStream(file(sql)));
                ObjectInputStream in = new ObjectInputStream(bytes)) {
            in.setObjectInputFilter(VALUES_ONLY);
            return in.readObject() instanceof Answer answer
                    ? Optional.of(answer)
                    : Optional.empty();
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException | ClassNotFoundException e) {
            LOG.warn("Cannot read DuckDB's answer under {}: {}", data, e.toString());
            return Optional.empty();
        }
    }

    private Path file(String sql) throws IOException {
        byte[] identity = (DataSet.manifest(data) + sql).getBytes(StandardCharsets.UTF_8);
        return data.resolve("answers").resolve(UUID.nameUUIDFromBytes(identity).toString());
    }
}
