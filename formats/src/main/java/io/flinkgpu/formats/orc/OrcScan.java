package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.fallback.FlinkFormatScan;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.orc.cudf.CudfOrcDecoder;
import io.flinkgpu.formats.orc.metadata.OrcCompression;
import io.flinkgpu.formats.orc.metadata.OrcFile;
import io.flinkgpu.formats.pruning.DynamicFilter;
import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Reader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.orc.OrcProto;

/**
 * Scans ORC files. It lists the stripes that may hold wanted rows, and opens a reader for each
 * task.
 *
 * @param options the format's, without their prefix
 * @param filter a hint: stripes that cannot pass it may be left out
 * @param readsZstd whether the reader of the stock scan knows that codec, as Flink's does not
 */
@Internal
public record OrcScan(
        FlinkFormatScan stock, Map<String, String> options, StripeFilter filter, boolean readsZstd)
        implements FileScan {
    public OrcScan(FlinkFormatScan stock, Map<String, String> options, StripeFilter filter) {
        this(stock, options, filter, false);
    }

    @Override
    public List<FilePart> listParts() {

        return ParallelReads.map(
                        OrcFile.readAll(sources()), file -> file.source().path(), this::parts)
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Flink's reader takes a file of no bytes for one of no rows. */
    private List<DataFile> sources() {
        return stock.table().list().stream().filter(file -> file.length() > 0).toList();
    }

    @Override
    public FallbackFiles fallbackFiles() {
        return FallbackFiles.of(
                sources(),
                files ->
                        OrcFile.readAll(files).stream()
                                .map(this::fallbackFiles)
                                .flatMap(Optional::stream));
    }

    private Optional<FallbackFiles.Finding> fallbackFiles(OrcFile file) {
        String remedy =
                OrcFallbackReasons.readingOption(this).isPresent()
                        ? "; remove that option"
                        : "; write the files again with an INSERT";
        return OrcFallbackReasons.fallbackReason(this, file)
                .map(reason -> new FallbackFiles.Finding(file.source(), reason + remedy));
    }

    private List<FilePart> parts(OrcFile file) {
        if (!readsZstd && file.compression().codec() == OrcCompression.ZSTD) {
            throw new FileReadException(
                    file.source().path(),
                    "it has a codec that Flink does not know, ZSTD; write it again with ZLIB or SNAPPY");
        }
        double share =
                (double) stock.stored().size() / Math.max(1, stock.fileType().getFieldCount());
        IntPredicate mayPass = mayPass(filter, file);
        List<FilePart> parts = new ArrayList<>();
        for (int i = 0; i < file.footer().getStripesCount(); i++) {
            OrcProto.StripeInformation stripe = file.footer().getStripes(i);
            if (stripe.getNumberOfRows() > 0 && mayPass.test(i)) {
                parts.add(
                        new FilePart(
                                file.source(),
                                i,
                                i + 1,
                                stripe.getNumberOfRows(),
                                (long) (share * stripe.getDataLength())));
            }
        }
        return parts;
    }

    @Override
    public UnaryOperator<List<FilePart>> pruner(Supplier<List<Expression>> dynamicFilters) {
        DynamicFilter wanted =
                new DynamicFilter(stock.table(), stock.columns(), dynamicFilters.get());
        StripeFilter keys = new StripeFilter(stock.columns(), wanted.onStoredColumns());
        if (keys.conjuncts().isEmpty()) {
            return wanted::inWantedFolders;
        }
        // One read gives the statistics of all stripes of a file, which may be in many splits.
        Map<DataFile, BitSet> known = new ConcurrentHashMap<>();
        return parts ->
                FilePart.joinNeighbours(
                        ParallelReads.map(
                                        wanted.inWantedFolders(parts),
                                        part -> part.file().path(),
                                        part ->
                                                passing(
                                                        part,
                                                        known.computeIfAbsent(
                                                                part.file(),
                                                                file -> passing(keys, file))))
                                .stream()
                                .flatMap(List::stream)
                                .toList());
    }

    private BitSet passing(StripeFilter stripes, DataFile source) {
        OrcFile file = OrcFile.read(source);
        BitSet passing = new BitSet();
        IntStream.range(0, file.footer().getStripesCount())
                .filter(mayPass(stripes, file))
                .forEach(passing::set);
        return passing;
    }

    private static List<FilePart> passing(FilePart part, BitSet stripes) {
        OrcProto.Footer footer = OrcFile.read(part.file()).footer();
        return part.blocks(index -> footer.getStripes(index).getNumberOfRows())
                .filter(stripe -> stripes.get(stripe.firstBlock()))
                .toList();
    }

    private IntPredicate mayPass(StripeFilter stripes, OrcFile file) {
        return OrcFallbackReasons.fallbackReason(this, file).isEmpty()
                ? stripes.bind(file)
                : index -> true;
    }

    /**
     * cuDF's Java API ignores ORC's row indexes, so one block of threads decodes each column of a
     * stripe. A batch takes as long as its largest stripe, however many it has.
     */
    @Override
    public Sharing sharing() {
        return Sharing.FULL_BATCHES;
    }

    @Override
    public Reader open(StepContext context) {
        return new OrcSplitReader(
                this,
                context,
                context.engine().kind() == EngineKind.CUDF ? CudfOrcDecoder.create(context) : null);
    }
}
