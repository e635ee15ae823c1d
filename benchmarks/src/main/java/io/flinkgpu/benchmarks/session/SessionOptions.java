package io.flinkgpu.benchmarks.session;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.function.SupplierWithException;

/** Changes an option of a session for a while. */
@Internal
public final class SessionOptions {
    private SessionOptions() {}

    /** Does something while the option has another value. */
    public static <V, T, E extends Exception> T with(
            TableEnvironment session,
            ConfigOption<V> option,
            V value,
            SupplierWithException<T, E> action)
            throws E {
        V before = session.getConfig().get(option);
        session.getConfig().set(option, value);
        try {
            return action.get();
        } finally {
            // Removing the key would not do: a job copies the options into the session's defaults.
            session.getConfig().set(option, before);
        }
    }
}
