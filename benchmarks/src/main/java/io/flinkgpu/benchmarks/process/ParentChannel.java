package io.flinkgpu.benchmarks.process;

import static org.apache.flink.util.Preconditions.checkState;

import io.flinkgpu.runtime.Prerequisites;
import io.flinkgpu.runtime.engine.EngineKind;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Used inside a child JVM to answer the questions of the {@link JavaProcess} that started it, over
 * standard input and output.
 */
@Internal
public final class ParentChannel {
    static final String ANSWER = "[answer] ";

    /** Gives one line for one line. */
    public interface Answers {
        String to(String question) throws Exception;
    }

    /** What a process does. */
    public interface Work {
        void run() throws Exception;
    }

    private ParentChannel() {}

    /** Does the work and exits, whatever threads are left. */
    public static void exitAfter(Work work) {
        try {
            work.run();
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    /** Answers until the parent hangs up or dies. */
    public static void answer(Answers answers) throws Exception {
        BufferedReader questions =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String question = questions.readLine();
                question != null;
                question = questions.readLine()) {
            System.out.println(ANSWER + answers.to(question));
        }
    }

    /** Keeps a worker that was to have a GPU from running on the host engine. */
    public static EngineKind checkedEngine(String name) {
        EngineKind engine = EngineKind.valueOf(name);
        Optional<String> reason =
                engine == EngineKind.CUDF
                        ? Prerequisites.cudfUnavailableReason()
                        : Optional.empty();
        checkState(reason.isEmpty(), "A cudf worker cannot run: %s", reason.orElse(""));
        return engine;
    }
}
