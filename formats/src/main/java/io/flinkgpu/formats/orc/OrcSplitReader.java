package io.flinkgpu.formats.orc;

import io.flinkgpu.formats.files.ParallelReads;
import io.flinkgpu.formats.scan.ByteDecoder;
import io.flinkgpu.formats.scan.CountedRows;
import io.flinkgpu.formats.scan.FilePart;
import io.flinkgpu.formats.scan.FileScan;
import io.flinkgpu.formats.scan.HostDecodedFiles;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.ScanSplit;
import io.flinkgpu.formats.scan.ScanWork;
import io.flinkgpu.runtime.expression.Expression.Literal;
import io.flinkgpu.runtime.step.StepContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Chooses who decodes each stripe of a split, and which are decoded together. */
final class OrcSplitReader implements FileScan.Reader {
    private final OrcScan scan;
    private final StepContext context;
    private final @Nullable ByteDecoder decoder;
    private final HostDecodedFiles hostDecoded;

    /** A stripe whose footer is yet to be read. */
    private record Wanted(
            OrcFile file, int index, List<Integer> columns, Map<Integer, Literal> constants) {
        OrcStripe read() {
            return new OrcStripe(file, index, file.readStripeFooter(index), columns, constants);
        }
    }

    /**
     * @param decoder null to leave everything to Flink's reader
     */
    OrcSplitReader(OrcScan scan, StepContext context, @Nullable ByteDecoder decoder) {
        this.scan = scan;
        this.context = context;
        this.decoder = decoder;
        this.hostDecoded = new HostDecodedFiles(context);
    }

    @Override
    public List<ScanWork> plan(ScanSplit split) {
        context.memory().releasePermit();
        List<OrcFile> files = OrcFile.readAll(split.parts().stream().map(FilePart::file).toList());
        List<ScanWork> work = new ArrayList<>();
        List<Wanted> wanted = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            plan(files.get(i), split.parts().get(i), work, wanted);
        }
        Map<OrcStripe.Shape, List<OrcStripe>> alike = new LinkedHashMap<>();
        for (OrcStripe stripe :
                ParallelReads.map(wanted, one -> one.file().source().path(), Wanted::read)) {
            Optional<String> obstacle = ExactOrc.obstacle(stripe);
            if (obstacle.isPresent()) {
                work.add(fallBack(stripe, obstacle.get()));
            } else {
                alike.computeIfAbsent(stripe.shape(), shape -> new ArrayList<>()).add(stripe);
            }
        }
        alike.values().forEach(stripes -> addImages(stripes, work));
        return work;
    }

    private void plan(OrcFile file, FilePart part, List<ScanWork> work, List<Wanted> wanted) {
        Optional<String> obstacle = ExactOrc.obstacle(scan, file);
        Map<Integer, Literal> constants = scan.stock().constants(file.source());
        List<Integer> columns = new ArrayList<>();
        for (int i = 0; i < scan.stock().columns().size(); i++) {
            ScanColumn column = scan.stock().columns().get(i);
            if (column.origin() == ScanColumn.Origin.FILE) {
                int number = file.columnNumber(column.name());
                if (number < 0) {
                    constants.put(i, new Literal(null, column.type()));
                } else {
                    columns.add(number);
                }
            }
        }
        if (obstacle.isEmpty() && columns.isEmpty()) {
            work.add(new CountedRows(context.memory(), constants, part.rows()));
        } else if (obstacle.isEmpty() && decoder != null) {
            IntStream.range(part.firstBlock(), part.endBlock())
                    .forEach(index -> wanted.add(new Wanted(file, index, columns, constants)));
        } else {
            if (decoder != null) {
                hostDecoded.add(file.source(), obstacle.orElseThrow());
            }
            work.add(flinkRows(file, part.firstBlock(), part.endBlock()));
        }
    }

    /** Cuts stripes into runs of a batch at most, or of one stripe. */
    private void addImages(List<OrcStripe> stripes, List<ScanWork> work) {
        List<ScanColumn> columns = scan.stock().columns();
        List<LogicalType> types =
                IntStream.range(0, columns.size())
                        .filter(i -> !stripes.get(0).constants().containsKey(i))
                        .mapToObj(i -> columns.get(i).type())
                        .toList();
        for (List<OrcStripe> rest = stripes; !rest.isEmpty(); ) {
            int count = Math.max(1, OrcRows.countFitting(rest, types, 0, context.memory()));
            work.add(
                    new OrcRows(
                            context.memory(),
                            Objects.requireNonNull(decoder),
                            types,
                            rest.subList(0, count),
                            this::fallBack));
            rest = rest.subList(count, rest.size());
        }
    }

    private ScanWork fallBack(OrcStripe stripe, String reason) {
        hostDecoded.add(stripe.file().source(), reason);
        return flinkRows(stripe.file(), stripe.index(), stripe.index() + 1);
    }

    private ScanWork flinkRows(OrcFile file, int firstStripe, int endStripe) {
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
}
