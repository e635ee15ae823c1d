package io.flinkgpu.formats.parquet.write;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** The elements of a footer's schema from a top-level column down to one of its leaves. */
record SchemaPath(List<SchemaElement> elements) {
    /** The paths of all leaves, in the order of a row group's column chunks. */
    static List<SchemaPath> of(List<SchemaElement> schema) {
        Iterator<SchemaElement> rest = schema.iterator();
        List<SchemaPath> paths = new ArrayList<>();
        collect(rest.next(), List.of(), rest, paths);
        return paths;
    }

    private static void collect(
            SchemaElement group,
            List<SchemaElement> above,
            Iterator<SchemaElement> rest,
            List<SchemaPath> paths) {
        for (int i = 0; i < group.getNum_children(); i++) {
            SchemaElement child = rest.next();
            List<SchemaElement> path = new ArrayList<>(above);
            path.add(child);
            if (child.getNum_children() == 0) {
                paths.add(new SchemaPath(path));
            } else {
                collect(child, path, rest, paths);
            }
        }
    }

    SchemaElement leaf() {
        return elements.get(elements.size() - 1);
    }

    List<String> names() {
        return elements.stream().map(SchemaElement::getName).toList();
    }

    List<FieldRepetitionType> repetitions() {
        return elements.stream().map(SchemaElement::getRepetition_type).toList();
    }

    /** The definition level of a value that is not NULL. */
    int maxDefinitionLevel() {
        return (int)
                repetitions().stream().filter(kind -> kind != FieldRepetitionType.REQUIRED).count();
    }
}
