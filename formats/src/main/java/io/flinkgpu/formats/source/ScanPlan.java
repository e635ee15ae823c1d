package io.flinkgpu.formats.source;

import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;

/**
 * What the planner puts into a job for one scan: a Flink source that emits splits, and the step
 * that reads those splits at the start of a stage.
 */
@Internal
public record ScanPlan(
        Source<ScanSplit, ?, ?> source,
        TypeInformation<ScanSplit> splitType,
        StepFactory<ScanSplit> reader) {

    public static ScanPlan of(FileScan scan) {
        return of(scan, SplitPolicy.BETWEEN_BLOCKS);
    }

    private static ScanPlan of(FileScan scan, SplitPolicy policy) {
        UUID id = UUID.randomUUID();
        return new ScanPlan(
                new ScanSource(scan, id, policy),
                new ScanSplitTypeInfo(),
                context -> new ScanStep(scan, context, id));
    }

    /** The same scan, in which one task reads all of a file from start to end, as in Flink's. */
    public ScanPlan inFileOrder() {
        return of(((ScanSource) source).scan().ordered(), SplitPolicy.BETWEEN_FILES);
    }

    /** See {@link FileScan#fallbackFiles}. */
    public FallbackFiles fallbackFiles() {
        return ((ScanSource) source).scan().fallbackFiles();
    }
}
