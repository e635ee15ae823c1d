package io.flinkgpu.compat;

import java.util.List;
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
    /** The oldest first. The plugin is compiled against the last. */
    private static final List<String> VERSIONS = List.of("2.1", "2.2", "2.3");

    private static final String CURRENT = FlinkVersion.current().toString();
    private static final boolean RUNNING = check();

    private SupportedFlink() {}

    /** Whether this process runs a supported Flink. If not, the first call logs an error. */
    public static boolean isRunning() {
        return RUNNING;
    }

    /** Whether this process runs a supported Flink that is older than this one, such as "2.3". */
    public static boolean isBefore(String version) {
        return RUNNING && VERSIONS.indexOf(CURRENT) < VERSIONS.indexOf(version);
    }

    /** Whether a release such as "2.1.0" or "2.3-SNAPSHOT" is of a supported version. */
    public static boolean includes(String release) {
        return VERSIONS.contains(release.replaceFirst("^(\\d+\\.\\d+)[.-].*", "$1"));
    }

    /** The versions, for a message. */
    public static String describe() {
        return VERSIONS.get(0) + " to " + VERSIONS.get(VERSIONS.size() - 1);
    }

    private static boolean check() {
        if (!includes(CURRENT)) {
            LoggerFactory.getLogger(SupportedFlink.class)
                    .error(
                            "flink-gpu is not active, and jobs run on stock Flink: this build is for Flink {}, and this is Flink {}. Install a build for this version, or remove the plugin with 'flink-gpu install --undo'.",
                            describe(),
                            CURRENT);
        }
        return includes(CURRENT);
    }
}
