package io.flinkgpu.formats.orc.metadata;

import io.flinkgpu.runtime.batch.PhysicalType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.Type.Kind;

/**
 * A column of an ORC file, or a part of a nested one, matched to a declared type for which cuDF
 * gives the same values as Flink's reader. As in that reader, the fields of a row are found by
 * their exact names, and missing ones are NULL.
 *
 * @param number the file's
 * @param type the declared type, with only the fields that are read
 * @param children a row's fields that are read, an array's element, or a map's key and value
 */
@Internal
public record OrcColumn(
        int number, OrcProto.Type stored, LogicalType type, List<OrcColumn> children) {
    private static final List<Kind> INTEGERS = List.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG);

    /**
     * Empty if Flink's reader would have to convert a value, or if a row has no declared field.
     *
     * @param used the declared type without the fields that need not be read
     */
    public static Optional<OrcColumn> match(
            OrcProto.Footer footer, int number, LogicalType declared, LogicalType used) {
        if (number < 0
                || number >= footer.getTypesCount()
                || !holds(declared, footer.getTypes(number))) {
            return Optional.empty();
        }
        OrcProto.Type stored = footer.getTypes(number);
        if (declared instanceof RowType row) {
            return matchRow(footer, number, row, (RowType) used);
        }
        List<OrcColumn> children = new ArrayList<>();
        for (int i = 0; i < stored.getSubtypesCount(); i++) {
            match(
                            footer,
                            stored.getSubtypes(i),
                            declared.getChildren().get(i),
                            used.getChildren().get(i))
                    .ifPresent(children::add);
        }
        if (children.size() < stored.getSubtypesCount()) {
            return Optional.empty();
        }
        LogicalType type =
                switch (stored.getKind()) {
                    case LIST -> new ArrayType(declared.isNullable(), children.get(0).type);
                    case MAP ->
                            new MapType(
                                    declared.isNullable(),
                                    children.get(0).type,
                                    children.get(1).type);
                    default -> declared;
                };
        return Optional.of(new OrcColumn(number, stored, type, children));
    }

    private static Optional<OrcColumn> matchRow(
            OrcProto.Footer footer, int number, RowType declared, RowType used) {
        OrcProto.Type stored = footer.getTypes(number);
        List<RowType.RowField> present =
                declared.getFields().stream()
                        .filter(field -> fieldNumber(stored, field.getName()) >= 0)
                        .toList();
        List<RowType.RowField> wanted =
                present.stream().filter(field -> used.getFieldIndex(field.getName()) >= 0).toList();
        List<OrcColumn> children = new ArrayList<>();
        List<RowType.RowField> fields = new ArrayList<>();
        // cuDF tells which rows are NULL only if it reads one of their fields.
        for (RowType.RowField field :
                wanted.isEmpty() ? present.stream().limit(1).toList() : wanted) {
            Optional<OrcColumn> child =
                    match(
                            footer,
                            fieldNumber(stored, field.getName()),
                            field.getType(),
                            wanted.isEmpty()
                                    ? field.getType()
                                    : used.getTypeAt(used.getFieldIndex(field.getName())));
            if (child.isEmpty()) {
                return child;
            }
            children.add(child.get());
            fields.add(new RowType.RowField(field.getName(), child.get().type));
        }
        return children.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new OrcColumn(
                                number,
                                stored,
                                new RowType(declared.isNullable(), fields),
                                children));
    }

    /** The number of a struct's last field with exactly this name, or -1. */
    static int fieldNumber(OrcProto.Type struct, String name) {
        int field = struct.getFieldNamesList().lastIndexOf(name);
        return field < 0 || field >= struct.getSubtypesCount() ? -1 : struct.getSubtypes(field);
    }

    /** This column and all below it, in the order in which a file numbers them. */
    Stream<OrcColumn> tree() {
        return Stream.concat(Stream.of(this), children.stream().flatMap(OrcColumn::tree));
    }

    private static boolean holds(LogicalType declared, OrcProto.Type stored) {
        Kind kind = stored.getKind();
        return stored.hasKind()
                && (kind == Kind.STRUCT
                        || stored.getSubtypesCount() == declared.getChildren().size())
                && switch (declared.getTypeRoot()) {
                    case BOOLEAN -> kind == Kind.BOOLEAN;
                    case TINYINT, SMALLINT, INTEGER, BIGINT ->
                            INTEGERS.contains(kind)
                                    && 1 << INTEGERS.indexOf(kind)
                                            <= PhysicalType.of(declared).width();
                    case FLOAT -> kind == Kind.FLOAT;
                    case DOUBLE -> kind == Kind.DOUBLE;
                    case VARCHAR ->
                            ((VarCharType) declared).getLength()
                                            >= (kind == Kind.VARCHAR
                                                    ? stored.getMaximumLength()
                                                    : VarCharType.MAX_LENGTH)
                                    && (kind == Kind.STRING || kind == Kind.VARCHAR);
                    case VARBINARY -> kind == Kind.BINARY;
                    case DECIMAL ->
                            kind == Kind.DECIMAL
                                    && stored.getScale() == ((DecimalType) declared).getScale()
                                    && stored.getPrecision() > 0
                                    && stored.getPrecision()
                                            <= ((DecimalType) declared).getPrecision();
                    case DATE -> kind == Kind.DATE;
                    case TIMESTAMP_WITHOUT_TIME_ZONE -> kind == Kind.TIMESTAMP;
                    case ROW -> kind == Kind.STRUCT;
                    case ARRAY -> kind == Kind.LIST;
                    case MAP -> kind == Kind.MAP;
                    default -> false;
                };
    }
}
