package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.orc.cudf.CudfOrcDecoder;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.FolderPruning;
import io.flinkgpu.formats.scan.StockScan;
import io.flinkgpu.runtime.engine.EngineKind;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.step.StepContext;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.orc.OrcProto;

/**
 * A scan of ORC files.
 *
 * @param options the format's, without their prefix
 * @param filter a hint: stripes that cannot pass it may be left out
 */
@Internal
public record OrcScan(StockScan stock, Map<String, String> options, StripeFilter filter)
        implements FileScan {
    @Override
    public List<FilePart> survey() {
        // Flink's reader takes a file of no bytes for one of no rows.
        List<DataFile> sources =
                stock.table().list().stream().filter(file -> file.length() > 0).toList();
        return ParallelReads.map(
                        OrcFile.readAll(sources), file -> file.source().path(), this::parts)
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private List<FilePart> parts(OrcFile file) {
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
    public UnaryOperator<List<FilePart>> pruner(List<Expression> wantedKeys) {
        if (wantedKeys.isEmpty()) {
            return UnaryOperator.identity();
        }
        StripeFilter keys = new StripeFilter(stock.columns(), wantedKeys);
        return parts ->
                ParallelReads.map(
                                FolderPruning.apply(
                                        parts, stock.table(), stock.columns(), wantedKeys),
                                part -> part.file().path(),
                                part -> passing(keys, part))
                        .stream()
                        .flatMap(List::stream)
                        .toList();
    }

    private List<FilePart> passing(StripeFilter stripes, FilePart part) {
        OrcFile file = OrcFile.read(part.file());
        IntPredicate mayPass = mayPass(stripes, file);
        return FilePart.joinNeighbours(
                part.blocks(index -> file.footer().getStripes(index).getNumberOfRows())
                        .filter(stripe -> mayPass.test(stripe.firstBlock()))
                        .toList());
    }

    private IntPredicate mayPass(StripeFilter stripes, OrcFile file) {
        return ExactOrc.obstacle(this, file).isEmpty() ? stripes.bind(file) : index -> true;
    }

    @Override
    public Reader open(StepContext context) {
        return new OrcSplitReader(
                this,
                context,
                context.engine().kind() == EngineKind.CUDF
                        ? CudfOrcDecoder.create(context.engine())
                        : null);
    }
}
