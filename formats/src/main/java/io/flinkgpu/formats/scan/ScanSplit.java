package io.flinkgpu.formats.scan;

import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * The parts of files that a task is given to read at a time. It is both the split of Flink's source
 * and the record that the source emits.
 */
@Internal
public record ScanSplit(int number, List<FilePart> parts) implements SourceSplit {
    @Override
    public String splitId() {
        return Integer.toString(number);
    }

    @Override
    public String toString() {
        return "split " + number + " of " + parts.size() + " file parts";
    }
}
