package io.flinkgpu.runtime.batch;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.generated.CompileUtils;
import org.apache.flink.util.InstantiationUtil;

/** Gives each of a row's first fields to its column's writer. */
@Internal
public interface FieldCopier {
    /** The JIT compiler inlines only so much into one method. */
    int FIELDS_IN_METHOD = 8;

    void copy(RowData row, ColumnWriter[] columns);

    /** A loop, which costs nothing to set up. */
    static FieldCopier looping() {
        return (row, columns) -> {
            for (int field = 0; field < columns.length; field++) {
                columns[field].write(row, field);
            }
        };
    }

    /** Straight code for these columns, in which the JIT compiler sees one type at each call. */
    static FieldCopier compiled(ColumnWriter[] columns) {
        String name = "GpuFieldCopier";
        String code =
                """
                public final class %1$s implements %2$s {
                  public void copy%3$s {
                    if (row instanceof %4$s) { copyBinary((%4$s) row, columns); } else { copyAny(row, columns); }
                  }
                %5$s%6$s}
                """
                        .formatted(
                                name,
                                FieldCopier.class.getName(),
                                parameters(RowData.class),
                                BinaryRowData.class.getName(),
                                methods("copyBinary", BinaryRowData.class, columns),
                                methods("copyAny", RowData.class, columns));
        return InstantiationUtil.instantiate(
                CompileUtils.<FieldCopier>compile(FieldCopier.class.getClassLoader(), name, code));
    }

    private static String methods(String name, Class<?> rowClass, ColumnWriter[] columns) {
        boolean binary = rowClass == BinaryRowData.class;
        StringBuilder calls = new StringBuilder();
        StringBuilder parts = new StringBuilder();
        for (int from = 0; from < columns.length; from += FIELDS_IN_METHOD) {
            calls.append(name + from + "(row, columns);\n");
            parts.append("private void " + name + from + parameters(rowClass))
                    .append(
                            IntStream.range(from, Math.min(from + FIELDS_IN_METHOD, columns.length))
                                    .mapToObj(
                                            field ->
                                                    columns[field].writeAsCode(
                                                            "columns[" + field + "]",
                                                            "row",
                                                            field,
                                                            binary))
                                    .collect(Collectors.joining("\n", " {\n", "\n}\n")));
        }
        return "private void " + name + parameters(rowClass) + " {\n" + calls + "}\n" + parts;
    }

    private static String parameters(Class<?> rowClass) {
        return "(" + rowClass.getName() + " row, " + ColumnWriter.class.getName() + "[] columns)";
    }
}
