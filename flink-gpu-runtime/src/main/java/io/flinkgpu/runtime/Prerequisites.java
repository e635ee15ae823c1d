package io.flinkgpu.runtime;

import io.flinkgpu.runtime.engine.cudf.CudfEngine;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.util.FlinkUserCodeClassLoader;

/** Checks what the plugin needs of its JVM, and says how to mend what is missing. */
@Internal
public final class Prerequisites {
    private Prerequisites() {}

    /** What to tell the user if this JVM does not let Arrow reach off-heap memory. */
    public static Optional<String> missingJvmFlag() {
        if (ByteBuffer.class.getModule().isOpen("java.nio", Prerequisites.class.getModule())) {
            return Optional.empty();
        }
        return Optional.of(
                "flink-gpu needs the JVM flag --add-opens=java.base/java.nio=ALL-UNNAMED. Add it to"
                        + " the java command of an embedded program, or to "
                        + CoreOptions.FLINK_JVM_OPTIONS.key()
                        + " on a cluster.");
    }

    /** Why cuDF cannot run in this JVM, if it cannot. */
    public static Optional<String> cudfUnavailableReason() {
        if (Prerequisites.class.getResource("/ai/rapids/cudf/Cuda.class") == null) {
            return Optional.of("the cuDF jar is not on the classpath (copy it into Flink's lib/)");
        }
        try {
            return CudfEngine.unavailableReason();
        } catch (LinkageError e) {
            return Optional.of("cuDF does not load (" + e + ")");
        }
    }

    /** A second runtime would claim the GPU and the host budget again, and miss stored blocks. */
    static Optional<String> bundledCopy() {
        String classFile = Prerequisites.class.getName().replace('.', '/') + ".class";
        if (Prerequisites.class.getClassLoader() instanceof FlinkUserCodeClassLoader loader
                && loader.getParent().getResource(classFile) != null) {
            return Optional.of(
                    "The job's jar bundles flink-gpu, which is also in Flink's lib/. Leave it out of"
                            + " the job's jar, or add 'io.flinkgpu.' to "
                            + CoreOptions.ALWAYS_PARENT_FIRST_LOADER_PATTERNS_ADDITIONAL.key()
                            + ".");
        }
        return Optional.empty();
    }
}
