package io.flinkgpu.runtime.expression;

import io.flinkgpu.compat.Caches;
import io.flinkgpu.runtime.service.Services;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.codesplit.JavaCodeSplitter;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Generated code that has its long methods split only when a TaskManager first runs it. Flink
 * splits while it plans, which is slow, and a GPU seldom needs the code.
 */
@Internal
public final class LazilySplitFunction<F extends Function> extends GeneratedFunction<F> {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(LazilySplitFunction.class);

    /** Each split names its methods anew, and tasks should share one compiled class. */
    private static final class SplitCache {
        final Map<String, String> byWholeCode = Caches.bounded(256, Duration.ofMinutes(5));
    }

    private final int methodLength;
    private final int memberCount;

    /**
     * @param whole made with the options of {@link #withoutSplitting}
     * @param config the user's options
     */
    public LazilySplitFunction(GeneratedFunction<F> whole, ReadableConfig config) {
        super(
                whole.getClassName(),
                whole.getCode(),
                whole.getReferences(),
                withoutSplitting(Map.of()));
        this.methodLength = config.get(TableConfigOptions.MAX_LENGTH_GENERATED_CODE);
        this.memberCount = config.get(TableConfigOptions.MAX_MEMBERS_GENERATED_CODE);
    }

    /** The options, changed so that Flink leaves generated code as it is. */
    public static ReadableConfig withoutSplitting(Map<String, String> options) {
        return Configuration.fromMap(options)
                .set(TableConfigOptions.MAX_LENGTH_GENERATED_CODE, Integer.MAX_VALUE);
    }

    /** Like Flink, it falls back on the whole code if the split code does not compile. */
    @Override
    public Class<F> compile(ClassLoader classLoader) {
        try {
            String split =
                    splitCode()
                            .computeIfAbsent(
                                    getCode(),
                                    code ->
                                            JavaCodeSplitter.split(
                                                    code, methodLength, memberCount));
            return new GeneratedFunction<F>(
                            getClassName(), split, getReferences(), withoutSplitting(Map.of()))
                    .compile(classLoader);
        } catch (RuntimeException e) {
            LOG.warn("The split code of {} does not compile", getClassName(), e);
            return super.compile(classLoader);
        }
    }

    private static Map<String, String> splitCode() {
        return Services.ofProcess().get(SplitCache.class, SplitCache::new).byWholeCode;
    }
}
