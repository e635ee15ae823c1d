package io.flinkgpu.hook;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.ObjectIdentifier;

/**
 * Plans the statements of a script one after another, and runs none. What a statement would have
 * written stands in for the data when a later one reads it.
 */
@Internal
public interface ScriptPreview {
    /**
     * @param explain asks the session to explain the statement. It is cut short, since translating
     *     an insert already makes folders under its table.
     * @param wouldRun whether later statements are to see what this one writes
     */
    Forecast plan(Runnable explain, boolean wouldRun);

    /** Tells of a new table in a catalog, for which an empty one stands in. */
    void assumeCreated(ObjectIdentifier table);
}
