package io.flinkgpu.runtime.batch;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.generated.CompileUtils;
import org.apache.flink.util.InstantiationUtil;

/** Gives each of a row's first fields to its column's writer. */
@Internal
public interface FieldCopier {
    /** The JIT compiler inlines only so much into one method. */
    int FIELDS_IN_METHOD = BinaryFields.COUNT;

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
        String fields = rowClass == BinaryRowData.class ? "fields" : null;
        StringBuilder calls = new StringBuilder();
        StringBuilder parts = new StringBuilder();
        for (int from = 0; from < columns.length; from += FIELDS_IN_METHOD) {
            calls.append(name + from + "(row, columns);\n");
            parts.append("private void " + name + from + parameters(rowClass) + " {\n");
            if (fields != null) {
                String type = BinaryFields.class.getName();
                parts.append(type + " " + fields + " = new " + type + "(row, " + from + ");\n");
            }
            for (int field = from;
                    field < Math.min(from + FIELDS_IN_METHOD, columns.length);
                    field++) {
                parts.append(
                                columns[field].writeAsCode(
                                        "columns[" + field + "]", "row", fields, field))
                        .append('\n');
            }
            parts.append("}\n");
        }
        return "private void " + name + parameters(rowClass) + " {\n" + calls + "}\n" + parts;
    }

    private static String parameters(Class<?> rowClass) {
        return "(" + rowClass.getName() + " row, " + ColumnWriter.class.getName() + "[] columns)";
    }
}
