package io.flinkgpu.runtime.batch;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.ExceptionUtils;

/**
 * Owns temporary resources and closes them in reverse order, like a try-with-resources over any
 * number of them.
 */
@Internal
public final class Scope implements AutoCloseable {
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    public <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Hands everything owned so far to a new scope, so that closing this one frees nothing. */
    public Scope transfer() {
        Scope heir = new Scope();
        heir.owned.addAll(owned);
        owned.clear();
        return heir;
    }

    /** Closes every resource even if one fails. The scope can then be used again. */
    @Override
    public void close() {
        Throwable failure = null;
        while (!owned.isEmpty()) {
            try {
                owned.pop().close();
            } catch (Exception | Error e) {
                failure = ExceptionUtils.firstOrSuppressed(e, failure);
            }
        }
        if (failure != null) {
            ExceptionUtils.rethrow(failure);
        }
    }
}
