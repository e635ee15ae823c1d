package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.loader.BatchLoad;
import io.flinkgpu.formats.loader.Format;
import io.flinkgpu.formats.loader.LoadResources;
import io.flinkgpu.formats.loader.Loader;
import io.flinkgpu.formats.orc.load.OrcDecoder;
import io.flinkgpu.formats.orc.load.StripeLoad;
import io.flinkgpu.formats.orc.load.StripePiece;
import io.flinkgpu.formats.orc.metadata.OrcColumn;
import io.flinkgpu.formats.orc.metadata.OrcFile;
import io.flinkgpu.formats.orc.metadata.OrcStripe;
import io.flinkgpu.formats.scan.BatchReader;
import io.flinkgpu.formats.scan.ConstantBatchReader;
import io.flinkgpu.formats.scan.DeletedRows;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Reads the ORC splits of one task. It gives their stripes to the loader, or to Flink's reader if
 * the GPU cannot decode them.
 */
final class OrcSplitReader implements FileScan.Reader {
    private final OrcScan scan;
    private final StepContext context;
    private final @Nullable Loader<StripePiece, StripePiece> loader;

    /** A stripe whose footer is yet to be read. */
    private record Wanted(
            OrcFile file,
            int index,
            List<OrcColumn> columns,
            Map<Integer, Literal> constants,
            DeletedRows deleted) {}

    /**
     * @param decoder null to leave everything to Flink's reader
     */
    OrcSplitReader(OrcScan scan, StepContext context, @Nullable OrcDecoder decoder) {
        this.scan = scan;
        this.context = context;

        this.loader = decoder == null ? null : new Loader<>(context, new Stripes(decoder), decoder);
    }

    @Override
    public List<BatchReader> plan(ScanSplit split) {
        context.memory().releasePermit();
        List<OrcFile> files = OrcFile.readAll(split.parts().stream().map(FilePart::file).toList());
        List<BatchReader> readers = new ArrayList<>();
        List<Wanted> wanted = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            plan(files.get(i), split.parts().get(i), readers, wanted);
        }
        if (loader != null) {
            readers.addAll(
                    loader.plan(
                            ParallelReads.map(
                                    wanted, one -> one.file().source().path(), this::read)));
        }
        return readers;
    }

    private void plan(OrcFile file, FilePart part, List<BatchReader> readers, List<Wanted> wanted) {
        Optional<String> fallbackReason = OrcFallbackReasons.fallbackReason(scan, file);
        Map<Integer, Literal> constants = scan.stock().constants(file.source());
        List<OrcColumn> columns = new ArrayList<>();
        for (int i = 0; i < scan.stock().columns().size(); i++) {
            ScanColumn column = scan.stock().columns().get(i);
            if (column.origin() == ScanColumn.Origin.FILE) {
                int number = file.columnNumber(column.name());
                if (number < 0) {
                    constants.put(i, new Literal(null, column.type()));
                } else if (fallbackReason.isEmpty()) {
                    columns.add(
                            OrcColumn.match(file.footer(), number, column.type(), column.usedType())
                                    .orElseThrow());
                }
            }
        }
        DeletedRows deleted = scan.stock().table().deletedRows(file.source());
        IntToLongFunction rowCounts = index -> file.footer().getStripes(index).getNumberOfRows();
        DeletedRows inPart = deleted.inBlocks(part.firstBlock(), part.endBlock(), rowCounts);
        if (fallbackReason.isEmpty() && columns.isEmpty()) {
            readers.add(
                    new ConstantBatchReader(
                            context.memory(), constants, part.rows() - inPart.count()));
        } else if (fallbackReason.isEmpty() && loader != null) {
            for (int index = part.firstBlock(); index < part.endBlock(); index++) {
                wanted.add(
                        new Wanted(
                                file,
                                index,
                                columns,
                                constants,
                                deleted.inBlocks(index, index + 1, rowCounts)));
            }
        } else {
            if (loader != null) {
                loader.countHostDecoded(file.source(), fallbackReason.orElseThrow());
            }
            readers.add(
                    inPart.dropFrom(
                            flinkRows(file, part.firstBlock(), part.endBlock()), context.memory()));
        }
    }

    private StripePiece read(Wanted wanted) {
        OrcStripe stripe =
                new OrcStripe(
                        wanted.file(),
                        wanted.index(),
                        wanted.file().readStripeFooter(wanted.index()),
                        wanted.columns(),
                        wanted.constants());
        List<ScanColumn> columns = scan.stock().columns();
        List<LogicalType> types =
                IntStream.range(0, columns.size())
                        .filter(i -> !stripe.constants().containsKey(i))
                        .mapToObj(i -> columns.get(i).type())
                        .toList();
        return new StripePiece(
                stripe, types, OrcFallbackReasons.fallbackReason(stripe), wanted.deleted());
    }

    private BatchReader flinkRows(OrcFile file, int firstStripe, int endStripe) {
        long start = file.footer().getStripes(firstStripe).getOffset();
        return scan.stock()
                .read(
                        context,
                        file.source(),
                        start,
                        OrcFile.end(file.footer().getStripes(endStripe - 1)) - start);
    }

    @Override
    public void close() {}

    private final class Stripes implements Format<StripePiece, StripePiece> {
        private final OrcDecoder decoder;

        Stripes(OrcDecoder decoder) {
            this.decoder = decoder;
        }

        @Override
        public BatchLoad<StripePiece> start(List<StripePiece> pieces, LoadResources resources) {
            return new StripeLoad(decoder, this::readWithFlink, pieces, resources);
        }

        @Override
        public BatchReader readWithFlink(StripePiece piece) {
            OrcStripe stripe = piece.stripe();
            return flinkRows(stripe.file(), stripe.index(), stripe.index() + 1);
        }
    }
}
