package io.flinkgpu.formats.source;

import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.GpuRuntime;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Flink source of a scan. Its records are the splits themselves, and it reads no data: the
 * stage that follows it does.
 */
final class ScanSource
        implements Source<ScanSplit, ScanSplit, PendingSplits>, DynamicParallelismInference {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(ScanSource.class);

    private final FileScan scan;
    private final UUID id;
    private final SplitPolicy splitting;

    /** The JobManager's copy needs them for the parallelism, and again for the splits. */
    private transient @Nullable List<FilePart> parts;

    ScanSource(FileScan scan, UUID id, SplitPolicy splitting) {
        this.scan = scan;
        this.id = id;
        this.splitting = splitting;
    }

    FileScan scan() {
        return scan;
    }

    private synchronized List<FilePart> listParts() {
        if (parts == null) {
            parts = scan.listParts();
        }
        return parts;
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.BOUNDED;
    }

    @Override
    public int inferParallelism(DynamicParallelismInference.Context context) {
        try {
            return splitting.parallelism(listParts(), context.getParallelismInferenceUpperBound());
        } catch (FileReadException e) {
            LOG.debug("The scan gets one task, and its enumerator reports the failure", e);
            return 1;
        }
    }

    @Override
    public SourceReader<ScanSplit, ScanSplit> createReader(SourceReaderContext context) {
        GpuRuntime runtime = GpuRuntime.of(context.metricGroup());
        return new ScanSourceReader(
                () -> {
                    if (context.currentParallelism() > 1) {
                        context.sendSourceEventToCoordinator(
                                new ReaderLocation(runtime.taskManagerId()));
                    }
                },
                context::sendSplitRequest,
                ScanLanes.join(
                        runtime.services(),
                        id,
                        scan.sharing() == FileScan.Sharing.ALL_TASKS
                                ? Integer.MAX_VALUE
                                : ScanLanes.DEVICE_LANES),
                scan.sharing() != FileScan.Sharing.FULL_BATCHES);
    }

    @Override
    public SplitEnumerator<ScanSplit, PendingSplits> createEnumerator(
            SplitEnumeratorContext<ScanSplit> context) {
        return restoreEnumerator(context, new PendingSplits(null));
    }

    @Override
    public SplitEnumerator<ScanSplit, PendingSplits> restoreEnumerator(
            SplitEnumeratorContext<ScanSplit> context, PendingSplits state) {
        return new ScanEnumerator(context, this::listParts, splitting, state);
    }

    @Override
    public SimpleVersionedSerializer<ScanSplit> getSplitSerializer() {
        return new ScanSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<PendingSplits> getEnumeratorCheckpointSerializer() {
        return new PendingSplits.Serializer();
    }
}
