package io.flinkgpu.e2e.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.expression.SafeExpressions;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.LogicSignature;
import io.flinkgpu.runtime.signature.RandomSignature;
import io.flinkgpu.runtime.signature.Signature;
import io.flinkgpu.runtime.signature.Signatures;
import io.flinkgpu.runtime.signature.TimeSignature;
import io.flinkgpu.runtime.testing.TestContext;
import java.math.BigInteger;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        // Flink's values are no measure for these, so RandomKernelsTest has them.
        used.addAll(List.of(RandomSignature.values()));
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
    Stream<DynamicTest> flinkAnswersTheOrdinaryRowsAndFailsOnlyWhereDeclared() {
        return DynamicTest.stream(
                KernelCase.all().stream(),
                KernelCase::toString,
                sql -> {
                    try (TestContext host = TestContext.host();
                            Trial trial = new Trial(sql, host)) {
                        trial.checkFlinkAnswers();
                        trial.checkDeclaredFailures();
                    }
                });
    }

    @TestFactory
    Stream<DynamicTest> generatedCasesFailOnlyWhereDeclared() {
        return DynamicTest.stream(
                new RandomLiterals()
                        .cases(Integer.getInteger("flinkgpu.test.literals", 3))
                        .filter(SqlExpressions::hasKernels),
                KernelCase::toString,
                sql -> {
                    try (TestContext host = TestContext.host();
                            Trial trial = new Trial(sql, host)) {
                        trial.checkDeclaredFailures();
                    }
                });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            textBlock =
                    """
                    ts = ltz;      ts = CAST(ltz AS TIMESTAMP(9))
                    ltz < ts;      CAST(ltz AS TIMESTAMP(9)) < ts
                    ltz >= millis; ltz >= CAST(millis AS TIMESTAMP_LTZ(9))
                    millis <> ltz; CAST(millis AS TIMESTAMP_LTZ(9)) <> ltz
                    """)
    void timestampsOfTwoKindsAreCastAsFlinkCastsThem(String mixed, String cast) {
        assertThat(inNewYork(mixed)).isEqualTo(inNewYork(cast));
    }

    @Test
    void aWallClockLiteralBecomesAnInstantOfTheSessionsZone() {
        Expression.Call comparison =
                (Expression.Call) inNewYork("ltz > TIMESTAMP '2024-03-10 02:30:00'");

        long seconds = Instant.parse("2024-03-10T07:30:00Z").getEpochSecond();
        assertThat(((Expression.Literal) comparison.arguments().get(1)).value())
                .isEqualTo(BigInteger.valueOf(TimeUnit.SECONDS.toNanos(seconds)));
    }

    private static Expression inNewYork(String sql) {
        return SqlExpressions.compile(
                        new KernelCase(
                                List.of(), sql, "America/New_York", KernelCase.Declines.NOTHING))
                .kernels();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            textBlock =
                    """
                    false; COALESCE(ABS(money), 0) > ROUND(rate, 1)
                    false; MOD(int, 7) + big / 2 + double / double2
                    false; TRY_CAST(number AS INT) IS DISTINCT FROM ints[count]
                    false; REPLACE(LPAD(text, 9, '0'), 'a', 'b') || DATE_FORMAT(ts, 'yyyy')
                    false; double IN (1E0, 2E0, 3E0)
                    false; date + INTERVAL '90' DAY
                    true;  TIMESTAMPADD(WEEK, int, date)
                    true;  ABS(int / divisor)
                    true;  MOD(int, 0)
                    true;  COALESCE(CAST(number AS INT), 0)
                    true;  ROUND(double, 2)
                    true;  REPEAT(text, count)
                    true;  TO_DATE(day)
                    true;  ELEMENT(ints)
                    true;  FROM_BASE64(text)
                    true;  int + RAND_INTEGER(3)
                    """)
    void anExpressionCanFailIfOneOfItsCallsCan(boolean canFail, String sql) {
        KernelCase expression = new KernelCase(List.of(), sql, "UTC", KernelCase.Declines.NOTHING);

        assertThat(SafeExpressions.cannotFail(SqlExpressions.parse(expression)))
                .isEqualTo(!canFail);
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
