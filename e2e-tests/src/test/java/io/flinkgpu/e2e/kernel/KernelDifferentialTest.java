package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.Column;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.Calls;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.FunctionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares the kernels with Flink's generated code. Each file of cases can run in a JVM of its own.
 */
@Tag("gpu")
class KernelDifferentialTest {
    private static final int THREADS = 12;

    @BeforeEach
    void requireGpu() {
        TestContext.assumeGpu();
    }

    @TestFactory
    Stream<DynamicTest> numbers() {
        return tests("numbers");
    }

    @TestFactory
    Stream<DynamicTest> logic() {
        return tests("logic");
    }

    @TestFactory
    Stream<DynamicTest> text() {
        return tests("text");
    }

    @TestFactory
    Stream<DynamicTest> patterns() {
        return tests("patterns");
    }

    @TestFactory
    Stream<DynamicTest> json() {
        return tests("json");
    }

    @TestFactory
    Stream<DynamicTest> jsonWriting() {
        return tests("json-writing");
    }

    @TestFactory
    Stream<DynamicTest> encodings() {
        return tests("encodings");
    }

    @TestFactory
    Stream<DynamicTest> splits() {
        return tests("splits");
    }

    @TestFactory
    Stream<DynamicTest> randomPatterns() {
        return tests(
                new RandomPatterns()
                        .cases(Integer.getInteger("flinkgpu.test.patterns", 200))
                        .filter(SqlExpressions::hasKernels),
                Trial::compareOrdinaryRows);
    }

    /** cuDF keeps a small program in shared memory, and a large one elsewhere. */
    @TestFactory
    Stream<DynamicTest> patternsOfEverySize() {
        return tests(
                IntStream.range(100, 125)
                        .boxed()
                        .flatMap(
                                length ->
                                        Stream.of("a", "[ab]", "[ac]", ".")
                                                .map(
                                                        last ->
                                                                "REGEXP_SUBSTR(essay, 'a{"
                                                                        + length
                                                                        + "}"
                                                                        + last
                                                                        + "')"))
                        .map(
                                sql ->
                                        new KernelCase(
                                                List.of(),
                                                sql,
                                                "UTC",
                                                KernelCase.Declines.NOTHING)),
                Trial::compareOrdinaryRows);
    }

    @TestFactory
    Stream<DynamicTest> randomLiterals() {
        return tests(
                new RandomLiterals()
                        .cases(Integer.getInteger("flinkgpu.test.literals", 10))
                        .filter(SqlExpressions::hasKernels),
                Trial::compareOrdinaryRows);
    }

    @TestFactory
    Stream<DynamicTest> time() {
        return tests("time");
    }

    @TestFactory
    Stream<DynamicTest> nested() {
        return tests("nested");
    }

    @TestFactory
    Stream<DynamicTest> collections() {
        return tests("collections");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anErrorIsDeclinedIfARowReachesIt(boolean reached) {
        Expression raising =
                Calls.call(
                        "CASE",
                        Calls.INT,
                        Expression.Literal.of(reached),
                        Calls.call("THROW_EXCEPTION", Calls.INT, Calls.text("too many")),
                        Calls.integer(1));
        try (TestContext device = TestContext.cudf();
                Batch rows = new Batch(List.of(), 3)) {
            Optional<Column> result = device.engine().evaluate(raising, rows);
            result.ifPresent(Column::close);

            assertThat(result.isEmpty()).isEqualTo(reached);
        }
    }

    private static Stream<DynamicTest> tests(String file) {
        return tests(KernelCase.read(file).stream(), Trial::compare);
    }

    /**
     * A case mostly waits for the device, so several run at once. They are reported as they end.
     */
    private static Stream<DynamicTest> tests(
            Stream<KernelCase> cases, BiConsumer<Trial, Engine> comparison) {
        TestContext device = TestContext.cudf();
        ExecutorService threads =
                Executors.newFixedThreadPool(THREADS, new ExecutorThreadFactory("kernel-case"));
        BlockingQueue<DynamicTest> ended = new LinkedBlockingQueue<>();
        List<KernelCase> all = cases.toList();
        all.forEach(
                sql ->
                        threads.execute(
                                () ->
                                        ended.add(
                                                run(
                                                        sql,
                                                        trial ->
                                                                comparison.accept(
                                                                        trial, device.engine())))));
        threads.shutdown();
        return Stream.concat(
                Stream.generate(FunctionUtils.uncheckedSupplier(ended::take)).limit(all.size()),
                Stream.of(DynamicTest.dynamicTest("nothing leaks", device::close)));
    }

    private static DynamicTest run(KernelCase sql, Consumer<Trial> comparison) {
        Throwable failure =
                catchThrowable(
                        () -> {
                            try (TestContext host = TestContext.host();
                                    Trial trial = new Trial(sql, host)) {
                                comparison.accept(trial);
                            }
                        });
        return DynamicTest.dynamicTest(
                sql.toString(),
                () -> {
                    if (failure != null) {
                        throw failure;
                    }
                });
    }
}
