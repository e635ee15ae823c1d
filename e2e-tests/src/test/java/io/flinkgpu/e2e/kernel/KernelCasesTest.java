package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.kernel.LogicSignature;
import io.flinkgpu.runtime.kernel.Signature;
import io.flinkgpu.runtime.kernel.Signatures;
import io.flinkgpu.runtime.kernel.TimeSignature;
import io.flinkgpu.runtime.testing.TestContext;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** What can be said of the differential test's cases without a GPU. */
class KernelCasesTest {
    @TestFactory
    Stream<DynamicTest> everyCaseHasKernelsAndEverySignatureACase() {
        // SQL cannot call these. KernelDifferentialTest builds the tree of the first, and the
        // windows of OperatorsITCase need the others.
        Set<Signature> used =
                new HashSet<>(
                        Set.of(
                                LogicSignature.THROW_EXCEPTION,
                                TimeSignature.TO_MILLISECONDS,
                                TimeSignature.FROM_MILLISECONDS));
        return Stream.concat(
                DynamicTest.stream(
                        KernelCase.all().stream(),
                        KernelCase::toString,
                        sql -> collect(SqlExpressions.compile(sql).kernels(), used)),
                Stream.of(
                        DynamicTest.dynamicTest(
                                "all signatures",
                                () ->
                                        assertThat(used)
                                                .containsExactlyInAnyOrderElementsOf(
                                                        Signatures.all()))));
    }

    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> flinkAnswersTheOrdinaryRows() {
        return DynamicTest.stream(
                KernelCase.all().stream(),
                KernelCase::toString,
                sql -> {
                    try (TestContext host = TestContext.host();
                            Trial trial = new Trial(sql, host)) {
                        trial.checkFlinkAnswers();
                    }
                });
    }

    @Test
    void mostGeneratedCasesHaveKernels() {
        for (Stream<KernelCase> generated :
                List.of(new RandomPatterns().cases(30), new RandomLiterals().cases(5))) {
            List<KernelCase> cases = generated.toList();
            assertThat(cases.stream().filter(SqlExpressions::hasKernels))
                    .hasSizeGreaterThan(cases.size() * 2 / 3);
        }
    }

    @Test
    void everyFunctionThatIsNamedIsCalled() {
        List<KernelCase> cases = KernelCase.all();
        List<String> named =
                cases.stream().flatMap(sql -> sql.functions().stream()).distinct().toList();

        assertThat(named)
                .hasSizeGreaterThanOrEqualTo(120)
                .allMatch(
                        function ->
                                cases.stream()
                                        .anyMatch(
                                                sql ->
                                                        sql.functions().contains(function)
                                                                && sql.sql().contains(function)));
    }

    private static void collect(@Nullable Expression expression, Set<Signature> used) {
        if (expression instanceof Expression.Call call) {
            used.add(Signatures.find(call).orElseThrow());
            call.arguments().forEach(argument -> collect(argument, used));
        }
    }
}
