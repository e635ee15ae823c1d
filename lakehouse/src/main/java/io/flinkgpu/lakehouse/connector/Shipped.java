package io.flinkgpu.lakehouse.connector;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * Carries an object of an adapter's class in a job graph. Flink would look for that class in the
 * job's loader, and find a copy that cannot see the job's connector. The connector's own objects
 * need no such wrapper.
 */
@Internal
public final class Shipped<T extends Serializable> implements Serializable {
    private static final long serialVersionUID = 1L;

    private transient T value;
    private transient ClassLoader job = Thread.currentThread().getContextClassLoader();

    /**
     * @param value of an adapter's class, or a lambda of one
     */
    public Shipped(T value) {
        this.value = value;
    }

    public T get() {
        return value;
    }

    /**
     * Gives the thread the job's class loader until the result is closed. A connector finds its
     * catalogs and file systems there, and not all of the JobManager's threads have it.
     */
    public TemporaryClassLoaderContext asJob() {
        return TemporaryClassLoaderContext.of(job);
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
        out.writeObject(((AdapterClassLoader) value.getClass().getClassLoader()).anchor());
        out.writeObject(InstantiationUtil.serializeObject(value));
    }

    /** Flink makes the job's loader the thread's while it deserializes. */
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        job = Thread.currentThread().getContextClassLoader();
        AdapterClassLoader adapters = AdapterClassLoader.below((Class<?>) in.readObject());
        value = InstantiationUtil.deserializeObject((byte[]) in.readObject(), adapters.before(job));
    }
}
