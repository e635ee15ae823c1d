package io.flinkgpu.runtime.batch.row;

import io.flinkgpu.compat.Reflection;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.generated.CompileUtils;

/** Copies the fields of a Flink row to the writers of their columns. */
@Internal
public interface FieldCopier {
    /** The JIT compiler inlines only so much into one method. */
    int FIELDS_IN_METHOD = BinaryFields.COUNT;

    /**
     * The constructor of a copier for some thousands more would pass the JVM's limit on a method.
     */
    int MAX_COMPILED_COLUMNS = 2000;

    /** Writes the row at this position of the columns. */
    void copy(RowData row, int at);

    /** A loop, which costs nothing to set up. */
    static FieldCopier looping(ColumnWriter[] columns) {
        return (row, at) -> {
            for (int field = 0; field < columns.length; field++) {
                columns[field].write(at, row, field);
            }
        };
    }

    /** Straight code for these columns, in which the JIT compiler sees one type at each call. */
    static FieldCopier compiled(ColumnWriter[] columns) {
        if (columns.length > MAX_COMPILED_COLUMNS) {
            return looping(columns);
        }
        String name = "GpuFieldCopier";
        String code =
                """
                public final class %1$s implements %2$s {
                %7$s  public void copy%3$s {
                    if (row instanceof %4$s) { copyBinary((%4$s) row, at); } else { copyAny(row, at); }
                  }
                %5$s%6$s}
                """
                        .formatted(
                                name,
                                FieldCopier.class.getName(),
                                parameters(RowData.class),
                                BinaryRowData.class.getName(),
                                methods("copyBinary", BinaryRowData.class, columns),
                                methods("copyAny", RowData.class, columns),
                                constructor(name, columns.length));
        return Reflection.create(
                CompileUtils.<FieldCopier>compile(FieldCopier.class.getClassLoader(), name, code),
                (Object) columns);
    }

    /** A field for each writer, which takes no bounds check to reach. */
    private static String constructor(String name, int columns) {
        String writer = ColumnWriter.class.getName();
        StringBuilder fields = new StringBuilder();
        StringBuilder body = new StringBuilder();
        for (int i = 0; i < columns; i++) {
            fields.append("private final " + writer + " column" + i + ";\n");
            body.append("column" + i + " = columns[" + i + "];\n");
        }
        return fields + "public " + name + "(" + writer + "[] columns) {\n" + body + "}\n";
    }

    private static String methods(String name, Class<?> rowClass, ColumnWriter[] columns) {
        String fields = rowClass == BinaryRowData.class ? "fields" : null;
        StringBuilder calls = new StringBuilder();
        StringBuilder parts = new StringBuilder();
        for (int from = 0; from < columns.length; from += FIELDS_IN_METHOD) {
            calls.append(name + from + "(row, at);\n");
            parts.append("private void " + name + from + parameters(rowClass) + " {\n");
            if (fields != null) {
                String type = BinaryFields.class.getName();
                parts.append(type + " " + fields + " = new " + type + "(row, " + from + ");\n");
            }
            for (int field = from;
                    field < Math.min(from + FIELDS_IN_METHOD, columns.length);
                    field++) {
                parts.append(columns[field].writeAsCode("column" + field, "row", fields, field))
                        .append('\n');
            }
            parts.append("}\n");
        }
        return "private void " + name + parameters(rowClass) + " {\n" + calls + "}\n" + parts;
    }

    private static String parameters(Class<?> rowClass) {
        return "(" + rowClass.getName() + " row, int at)";
    }
}
