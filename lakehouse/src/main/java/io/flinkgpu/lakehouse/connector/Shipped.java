package io.flinkgpu.lakehouse.connector;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.jspecify.annotations.Nullable;

/**
 * Wraps an object of a connector's adapter so that it can travel in a job graph. Without it, Flink
 * would look for the object's class in the job's loader, and find a copy that cannot see the job's
 * connector. The connector's own objects need no such wrapper.
 *
 * <p>Such an object holds all of Hadoop's settings, and Flink copies an operator many times for
 * each job. So the object is serialized once, and deserialized only by a copy that uses it.
 */
@Internal
public final class Shipped<T extends Serializable> implements Serializable {
    private static final long serialVersionUID = 2L;

    private final Class<?> anchor;
    private byte @Nullable [] bytes;
    private transient @Nullable T value;
    private transient ClassLoader job = Thread.currentThread().getContextClassLoader();

    /**
     * @param value of an adapter's class, or a lambda of one
     */
    public Shipped(T value) {
        this.anchor = ((AdapterClassLoader) value.getClass().getClassLoader()).anchor();
        this.value = value;
    }

    public synchronized T get() {
        if (value == null) {
            try (TemporaryClassLoaderContext ignored = asJob()) {
                value =
                        InstantiationUtil.deserializeObject(
                                Objects.requireNonNull(bytes),
                                AdapterClassLoader.below(anchor).before(job));
            } catch (IOException | ClassNotFoundException e) {
                throw new FlinkRuntimeException("Cannot restore a table from the job graph", e);
            }
        }
        return Objects.requireNonNull(value);
    }

    /**
     * Gives the thread the job's class loader until the result is closed. A connector finds its
     * catalogs and file systems there, and not all of the JobManager's threads have it.
     */
    public TemporaryClassLoaderContext asJob() {
        return TemporaryClassLoaderContext.of(job);
    }

    private synchronized void writeObject(ObjectOutputStream out) throws IOException {
        if (bytes == null) {
            bytes = InstantiationUtil.serializeObject(value);
        }
        out.defaultWriteObject();
    }

    /** Flink makes the job's loader the thread's while it deserializes. */
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        job = Thread.currentThread().getContextClassLoader();
    }
}
