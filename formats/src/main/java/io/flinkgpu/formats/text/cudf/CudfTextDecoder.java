package io.flinkgpu.formats.text.cudf;

import ai.rapids.cudf.BinaryOp;
import ai.rapids.cudf.CSVOptions;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.DataSource;
import ai.rapids.cudf.QuoteStyle;
import ai.rapids.cudf.Schema;
import ai.rapids.cudf.Table;
import io.flinkgpu.formats.loader.Extent;
import io.flinkgpu.formats.loader.HostBuffer;
import io.flinkgpu.formats.loader.cudf.CudfReader;
import io.flinkgpu.formats.loader.cudf.PinnedBuffer;
import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.text.load.TextDecoder;
import io.flinkgpu.formats.text.syntax.TextFormat;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.engine.cudf.column.CudfColumn;
import io.flinkgpu.runtime.engine.cudf.column.NestedViews;
import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.step.ScanPhase;
import io.flinkgpu.runtime.step.StepContext;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Decodes text on the GPU. It cuts CSV into strings with cuDF's reader, and has a {@link
 * CellConverter} convert those and the strings from JSON.
 */
@Internal
public final class CudfTextDecoder implements TextDecoder {
    private final StepContext context;
    private final CudfReader reader;
    private final CellConverter values;
    private final TextFormat format;
    private final RowType fileType;
    private final List<String> names;

    private CudfTextDecoder(
            StepContext context, TextFormat format, RowType fileType, List<String> names) {
        this.context = context;
        this.reader = new CudfReader(context);
        this.values = new CellConverter(context, format.timeSeparator());
        this.format = format;
        this.fileType = fileType;
        this.names = names;
    }

    /**
     * @param names the columns to give, in this order
     */
    public static TextDecoder create(
            StepContext context, TextFormat format, RowType fileType, List<String> names) {
        return new CudfTextDecoder(context, format, fileType, names);
    }

    @Override
    public HostBuffer allocate(long bytes) {
        return PinnedBuffer.allocate(bytes);
    }

    @Override
    public Batch decode(List<Extent> text, List<LogicalType> types, int rows) {
        List<String> distinct = fileType.getFieldNames().stream().filter(names::contains).toList();
        return reader.declineOnFailure(
                () -> {
                    try (Table cells =
                            reader.read(
                                    text,
                                    new byte[0],
                                    source -> readCsv(source, (TextFormat.Csv) format, distinct),
                                    distinct.size(),
                                    rows)) {
                        return convert(
                                i -> cells.getColumn(distinct.indexOf(names.get(i))), types, rows);
                    }
                });
    }

    private Table readCsv(DataSource text, TextFormat.Csv csv, List<String> wanted) {
        Schema.Builder schema = Schema.builder();
        CSVOptions.Builder options = CSVOptions.builder().withDelim(csv.delimiter());
        if (csv.quote() == TextFormat.NONE) {
            options.withQuoteStyle(QuoteStyle.NONE);
        } else {
            options.withQuote(csv.quote());
        }
        for (int i = 0; i < fileType.getFieldCount(); i++) {
            schema.column(DType.STRING, "c" + i);
        }
        wanted.forEach(name -> options.includeColumn("c" + fileType.getFieldIndex(name)));
        return Table.readCSV(schema.build(), options.build(), text);
    }

    @Override
    public Batch convert(Batch cells, List<LogicalType> types) {
        return reader.declineOnFailure(
                () -> convert(i -> CudfColumn.vector(cells.column(i)), types, cells.rowCount()));
    }

    private Batch convert(IntFunction<ColumnView> cells, List<LogicalType> types, int rows) {
        long start = System.nanoTime();
        try {
            return CudfReader.convert(
                    types, rows, (i, work) -> convert(cells.apply(i), types.get(i), work));
        } finally {
            context.count(ScanPhase.DECODE, System.nanoTime() - start);
        }
    }

    private ColumnView convert(ColumnView read, LogicalType type, Workspace work) {
        if (PhysicalType.isNested(type)) {
            return NestedViews.mapLeaves(
                    read, type, work, (leaf, leafType) -> values.convert(leaf, leafType, work));
        }
        if (!read.getType().equals(DType.STRING)) {
            throw new DeclinedException("cuDF gives text as " + read.getType(), null);
        }
        ColumnView cells =
                format instanceof TextFormat.Csv csv ? markNulls(read, csv, type, work) : read;
        return values.convert(cells, type, work);
    }

    private static ColumnView markNulls(
            ColumnView read, TextFormat.Csv csv, LogicalType type, Workspace work) {
        ColumnView cells = work.replaceNulls(read, "");
        if (csv.readsEmptyAsNull(type)) {
            cells = nullIf(cells, "", work);
        }
        return csv.nullLiteral() == null ? cells : nullIf(cells, csv.nullLiteral(), work);
    }

    private static ColumnView nullIf(ColumnView cells, String word, Workspace work) {
        return work.replace(cells, work.compare(BinaryOp.EQUAL, cells, word), null);
    }
}
