package io.flinkgpu.formats.orc;

import io.flinkgpu.compat.orc.NewerOrcFields;
import io.flinkgpu.formats.files.DataFile;
import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.orc.metadata.OrcFile;
import io.flinkgpu.formats.scan.FileOutline;
import io.flinkgpu.formats.scan.SchemaField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.SmallIntType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.orc.OrcProto;

/** Describes an ORC file by its own types, and by the ids that Iceberg has given them. */
@Internal
public final class OrcOutline {

    private static final String ID_ATTRIBUTE = "iceberg.id";

    private final OrcProto.Footer footer;

    /** Newer readers move the early dates of the other calendar. */
    private final boolean hybridCalendar;

    private OrcOutline(OrcProto.Footer footer) {
        this.footer = footer;
        this.hybridCalendar = !NewerOrcFields.hasProlepticCalendar(footer);
    }

    /**
     * @throws FileReadException if the file is missing or not ORC
     */
    public static FileOutline read(DataFile file) {
        OrcProto.Footer footer = OrcFile.read(file).footer();
        try {
            return new FileOutline(
                    new OrcOutline(footer).children(0),
                    footer.getStripesList().stream()
                            .map(
                                    stripe ->
                                            new FileOutline.Block(
                                                    stripe.getOffset(), stripe.getNumberOfRows()))
                            .toList());
        } catch (IOException | RuntimeException e) {
            throw new FileReadException(file.path(), "the types in its footer are corrupt", e);
        }
    }

    private List<SchemaField> children(int number) throws IOException {
        OrcProto.Type parent = footer.getTypes(number);
        List<SchemaField> children = new ArrayList<>();
        for (int i = 0; i < parent.getSubtypesCount(); i++) {
            if (parent.getSubtypes(i) <= number) {
                throw new IOException("A type contains itself");
            }
            children.add(
                    field(
                            i < parent.getFieldNamesCount() ? parent.getFieldNames(i) : "",
                            parent.getSubtypes(i)));
        }
        return children;
    }

    private SchemaField field(String name, int number) throws IOException {
        OrcProto.Type stored = footer.getTypes(number);
        Integer id =
                NewerOrcFields.attribute(stored, ID_ATTRIBUTE).map(Integer::valueOf).orElse(null);
        List<SchemaField> parts = children(number);
        return switch (stored.getKind()) {
            case STRUCT -> SchemaField.row(name, id, parts);
            case LIST -> SchemaField.array(name, id, parts.get(0));
            case MAP -> SchemaField.map(name, id, parts.get(0), parts.get(1));
            default ->
                    SchemaField.leaf(
                            name, id, stored.hasKind() ? type(stored) : SchemaField.UNKNOWN);
        };
    }

    /** Readers agree on timestamps only where the JVM's zone is UTC. */
    private LogicalType type(OrcProto.Type stored) {
        return switch (stored.getKind()) {
            case BOOLEAN -> new BooleanType();
            case BYTE -> new TinyIntType();
            case SHORT -> new SmallIntType();
            case INT -> new IntType();
            case LONG -> new BigIntType();
            case FLOAT -> new FloatType();
            case DOUBLE -> new DoubleType();
            case STRING, VARCHAR -> VarCharType.STRING_TYPE;
            case BINARY -> new VarBinaryType(VarBinaryType.MAX_LENGTH);
            case DECIMAL -> new DecimalType(stored.getPrecision(), stored.getScale());
            case DATE -> hybridCalendar ? new DateType() : SchemaField.UNKNOWN;
            case TIMESTAMP ->
                    hybridCalendar
                                    && TimeZone.getDefault()
                                            .hasSameRules(TimeZone.getTimeZone("UTC"))
                            ? new TimestampType(9)
                            : SchemaField.UNKNOWN;
            default -> SchemaField.UNKNOWN;
        };
    }
}
