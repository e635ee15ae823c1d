package io.flinkgpu.formats.scan;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.runtime.step.StepContext;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the files of which a task with a GPU has had to decode some rows on the CPU. */
@Internal
public final class HostDecodedFiles {
    /** The job's accumulator. Each task that reads a part of a file counts the file. */
    public static final String ACCUMULATOR = "flink-gpu.hostDecodedFiles";

    private static final Logger LOG = LoggerFactory.getLogger(HostDecodedFiles.class);

    private final StepContext context;
    private final Set<DataFile> files = new HashSet<>();

    public HostDecodedFiles(StepContext context) {
        this.context = context;
    }

    /**
     * @param reason completes a sentence that ends with "because"
     */
    public void add(DataFile file, String reason) {
        if (files.add(file)) {
            LOG.warn("Rows of {} are decoded on the CPU, because {}.", file.path(), reason);
            context.runtimeContext().getLongCounter(ACCUMULATOR).add(1);
        }
    }
}
