package io.flinkgpu.e2e.harness;

import io.flinkgpu.runtime.engine.EngineKind;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/**
 * Runs a class's tests on the host engine and again on cuDF. The class gets the engine in a field,
 * {@code @Parameter EngineKind engine}. Without a GPU, a test on cuDF is skipped when it opens its
 * {@link Session}.
 *
 * <p>The class counts as tagged {@code gpu}. A run that requires a GPU, as {@code -Pgpu} does, uses
 * only cuDF, and {@code -Dflinkgpu.test.engine=host} or {@code cudf} picks one engine in any run.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Tag("gpu")
@ParameterizedClass(name = "on {0}")
@ArgumentsSource(OnEachEngine.Engines.class)
public @interface OnEachEngine {
    /** The engines of this run. */
    final class Engines implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(
                ParameterDeclarations parameters, ExtensionContext context) {
            String names =
                    System.getProperty(
                            "flinkgpu.test.engine",
                            Boolean.getBoolean("flinkgpu.test.requireGpu") ? "cudf" : "host,cudf");
            return Stream.of(names.toUpperCase(Locale.ROOT).split(","))
                    .map(EngineKind::valueOf)
                    .map(Arguments::of);
        }
    }
}
