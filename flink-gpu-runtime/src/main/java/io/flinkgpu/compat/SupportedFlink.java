package io.flinkgpu.compat;

import org.apache.flink.FlinkVersion;
import org.apache.flink.annotation.Internal;
import org.slf4j.LoggerFactory;

/**
 * Checks that the running Flink is a version that the plugin supports. The plugin builds on Flink's
 * internals, so it does nothing under another version. That happens when Flink is upgraded and
 * {@code lib/} and the configuration are carried over.
 */
@Internal
public final class SupportedFlink {
    private static final String VERSION = "2.3";
    private static final boolean RUNNING = check();

    private SupportedFlink() {}

    /** Whether this process runs the plugin's Flink. If not, the first call logs an error. */
    public static boolean isRunning() {
        return RUNNING;
    }

    private static boolean check() {
        String running = FlinkVersion.current().toString();
        if (!running.equals(VERSION)) {
            LoggerFactory.getLogger(SupportedFlink.class)
                    .error(
                            "flink-gpu is not active, and jobs run on stock Flink: this build is for Flink {}, and this is Flink {}. Install a build for this version, or remove the plugin with 'flink-gpu install --undo'.",
                            VERSION,
                            running);
        }
        return running.equals(VERSION);
    }
}
