package io.flinkgpu.formats.text;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Leaves to Flink's reader the files that cannot be checked, and reads the others of a split
 * together.
 */
final class TextSplitReader implements FileScan.Reader {
    private final TextScan scan;
    private final StepContext context;
    private final @Nullable TextDecoder decoder;
    private final HostDecodedFiles hostDecoded;
    private final Optional<String> obstacle;

    /**
     * @param decoder null to leave everything to Flink's reader
     */
    TextSplitReader(TextScan scan, StepContext context, @Nullable TextDecoder decoder) {
        this.scan = scan;
        this.context = context;
        this.decoder = decoder;
        this.hostDecoded = new HostDecodedFiles(context);
        this.obstacle =
                scan.format()
                        .obstacle(
                                scan.stock().fileType().getFields().stream()
                                        .filter(
                                                field ->
                                                        scan.stock()
                                                                .parsed()
                                                                .contains(field.getName()))
                                        .toList());
    }

    @Override
    public List<ScanWork> plan(ScanSplit split) {
        List<ScanWork> work = new ArrayList<>();
        List<TextRange> checkable = new ArrayList<>();
        for (FilePart part : split.parts()) {
            DataFile file = part.file();
            TextRange range =
                    new TextRange(
                            file,
                            part.firstBlock() * TextScan.BLOCK_BYTES,
                            Math.min(file.length(), part.endBlock() * TextScan.BLOCK_BYTES));
            Optional<String> reason =
                    TextScan.isCompressed(file) ? Optional.of("it is compressed") : obstacle;
            if (decoder != null && reason.isEmpty()) {
                checkable.add(range);
                continue;
            }
            if (decoder != null) {
                hostDecoded.add(file, reason.get());
            }
            work.add(scan.stock().read(context, file, range.from(), range.length()));
        }
        if (decoder != null) {
            work.add(new TextRows(scan, context, decoder, hostDecoded, checkable));
        }
        return work;
    }

    @Override
    public void close() {}
}
