package io.flinkgpu.cli.compare;

import io.flinkgpu.cli.compare.rows.Difference;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.utils.print.PrintStyle;

/** Formats the rows that differ as Flink prints a result, each with the run that gave it. */
final class ExampleTable {
    private ExampleTable() {}

    /**
     * @param run either run, for the names and types of the columns
     */
    static String of(List<Difference.Example> examples, Run.Finished run) {
        List<String> names = new ArrayList<>(run.rows().type().getFieldNames());
        names.add(0, "given by");
        List<RowData> lines = new ArrayList<>();
        for (Difference.Example example : examples) {
            lines.add(
                    GenericRowData.of(
                            Stream.concat(
                                            Stream.of(example.actual() ? "plugin" : "stock Flink"),
                                            Stream.of(run.text().convert(example.row())))
                                    .map(StringData::fromString)
                                    .toArray()));
        }
        StringWriter table = new StringWriter();
        PrintStyle.tableauWithDataInferredColumnWidths(
                        ResolvedSchema.physical(
                                names, Collections.nCopies(names.size(), DataTypes.STRING())),
                        line ->
                                IntStream.range(0, line.getArity())
                                        .mapToObj(cell -> line.getString(cell).toString())
                                        .toArray(String[]::new),
                        Integer.MAX_VALUE,
                        false,
                        false)
                .print(lines.iterator(), new PrintWriter(table));
        // The last line counts the examples, not the rows that differ.
        List<String> printed = table.toString().lines().toList();
        return printed.stream().limit(printed.size() - 1L).collect(Collectors.joining("\n"));
    }
}
