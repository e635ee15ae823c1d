package io.flinkgpu.runtime.memory.pool;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.memory.EngineLostException;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the first fatal failure of an engine. Such a failure shows in whichever task calls the
 * engine next, so every task's error names the files that any task was decoding. Thread-safe.
 */
final class FatalFailureTracker {
    private static final Logger LOG = LoggerFactory.getLogger(FatalFailureTracker.class);
    private static final int MOST_NAMED_PER_DECODE = 20;

    private record Loss(String reason, Throwable failure) {}

    private final Engine engine;
    private final Queue<List<Path>> decodes = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Loss loss;

    FatalFailureTracker(Engine engine) {
        this.engine = engine;
    }

    /** A clause that says how the engine was lost, if it was. */
    Optional<String> reason() {
        return Optional.ofNullable(loss).map(Loss::reason);
    }

    void check() {
        Loss known = loss;
        if (known != null) {
            throw new EngineLostException(advice(known), known.failure());
        }
    }

    /** As {@link io.flinkgpu.runtime.memory.TaskMemory#failIfFatal}. */
    void failIfFatal(Throwable failure) {
        if (engine.isFatal(failure)) {
            remember(failure);
            check();
        }
    }

    /** As {@link io.flinkgpu.runtime.memory.TaskMemory#decoding}. */
    <T> T decoding(List<Path> files, Supplier<T> work) {
        decodes.add(files);
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            failIfFatal(e);
            throw e;
        } finally {
            decodes.remove(files);
        }
    }

    private synchronized void remember(Throwable failure) {
        if (loss == null) {
            String files =
                    decodes.stream()
                            .map(FatalFailureTracker::name)
                            .collect(Collectors.joining(", "));
            String occasion =
                    files.isEmpty()
                            ? ""
                            : " while decoding " + files + ", where the data may be damaged";
            Loss first = new Loss("the GPU failed" + occasion + " (" + failure + ")", failure);
            engine.markLost();
            loss = first;
            LOG.error(advice(first), failure);
        }
    }

    private static String name(List<Path> files) {
        List<String> names = files.stream().map(Path::toString).distinct().toList();
        return String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMED_PER_DECODE)))
                + (names.size() > MOST_NAMED_PER_DECODE ? " and others" : "");
    }

    private static String advice(Loss loss) {
        return String.format(
                "This TaskManager has lost its GPU until it is restarted: %s. Its later tasks run on the CPU if %s is 'auto', and Flink runs the failed ones again if the job has a %s.",
                loss.reason(),
                GpuOptions.ENGINE.key(),
                RestartStrategyOptions.RESTART_STRATEGY.key());
    }
}
