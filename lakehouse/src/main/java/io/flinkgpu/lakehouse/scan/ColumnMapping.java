package io.flinkgpu.lakehouse.scan;

import io.flinkgpu.formats.scan.DeclinedException;
import io.flinkgpu.formats.scan.FileOutline;
import io.flinkgpu.formats.scan.ScanColumn;
import io.flinkgpu.formats.scan.SchemaField;
import io.flinkgpu.runtime.expression.Expression.Literal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Finds the wanted columns in one file, by their ids. It gives each the names and the types that it
 * has there, so that the loader needs to know nothing of how the table's schema has changed.
 */
final class ColumnMapping {
    private final TableFile file;
    private final Map<Integer, @Nullable Object> tableConstants;

    /** ORC's readers widen numbers themselves. */
    private final boolean formatWidens;

    private final List<ScanColumn> columns = new ArrayList<>();
    private final Map<ScanColumn, Literal> constants = new HashMap<>();

    /**
     * A field as the file has it.
     *
     * @param whole all the wanted field's parts in their order, under the file's names
     * @param used only those that are read
     */
    private record Match(SchemaField whole, SchemaField used) {}

    /**
     * A field of the file, and how the table declared it when the file was written, if the table
     * keeps that.
     */
    private record Stored(SchemaField field, @Nullable SchemaField written) {}

    /**
     * @throws DeclinedException if the connector would do more than to pick and widen values
     */
    ColumnMapping(List<WantedColumn> wanted, TableFile file, FileOutline outline) {
        this.file = file;
        this.tableConstants = file.constants();
        this.formatWidens = file.format().equals("orc");
        for (WantedColumn column : wanted) {
            columns.add(map(column, outline));
        }
    }

    /** One for each wanted column. Where its type differs, a {@link ColumnConversion} follows. */
    List<ScanColumn> columns() {
        return columns;
    }

    Literal constant(ScanColumn column) {
        return Objects.requireNonNull(constants.get(column));
    }

    private ScanColumn map(WantedColumn wanted, FileOutline outline) {
        int id = wanted.columnId();
        if (wanted.usedType() == null || tableConstants.containsKey(id)) {
            return constantColumn(
                    wanted.literal(wanted.usedType() == null ? null : tableConstants.get(id)));
        }
        SchemaField column = wanted.field().column();
        Stored stored = find(column, outline.columns(), file.writtenColumns().orElse(null));
        if (stored == null) {
            return constantColumn(wanted.literal(file.defaultValue(id)));
        }
        Match match = match(column, wanted.usedOfColumn(), stored, true);
        return new ScanColumn(
                stored.field.name(),
                match.whole.type(),
                ScanColumn.Origin.FILE,
                null,
                match.used.type(),
                wanted.scans());
    }

    private ScanColumn constantColumn(Literal value) {
        ScanColumn column =
                new ScanColumn(
                        "constant " + columns.size(), value.type(), ScanColumn.Origin.PARTITION);
        constants.put(column, value);
        return column;
    }

    /** Null if the field was added after the file was written. */
    private static @Nullable Stored find(
            SchemaField wanted, List<SchemaField> stored, @Nullable List<SchemaField> written) {
        if (written == null && stored.stream().anyMatch(field -> field.id() == null)) {
            throw new DeclinedException("its columns have no field ids", null);
        }
        SchemaField byId =
                Objects.requireNonNullElse(written, stored).stream()
                        .filter(field -> Objects.equals(field.id(), wanted.id()))
                        .findFirst()
                        .orElse(null);
        if (byId == null) {
            return null;
        }
        List<SchemaField> byName =
                stored.stream().filter(field -> field.name().equals(byId.name())).toList();
        if (byName.size() != 1) {
            throw new DeclinedException(
                    "it has %d fields named %s".formatted(byName.size(), byId.name()), null);
        }
        return new Stored(byName.get(0), written == null ? null : byId);
    }

    private Match match(SchemaField wanted, LogicalType used, Stored stored, boolean topLevel) {
        if (wanted.children().isEmpty()) {
            SchemaField leaf =
                    SchemaField.leaf(
                            stored.field.name(), wanted.id(), leafType(wanted, stored, topLevel));
            return new Match(leaf, leaf);
        }
        if (!stored.field.type().is(wanted.type().getTypeRoot())
                || stored.written != null
                        && !stored.written.type().is(wanted.type().getTypeRoot())) {
            throw otherType(wanted);
        }
        if (used instanceof RowType row) {
            return matchRow(wanted, row, stored);
        }
        List<Match> parts = new ArrayList<>();
        for (int i = 0; i < wanted.children().size(); i++) {
            Stored part =
                    new Stored(
                            stored.field.children().get(i),
                            stored.written == null ? null : stored.written.children().get(i));
            parts.add(match(wanted.children().get(i), used.getChildren().get(i), part, false));
        }
        SchemaField named = wanted.named(stored.field.name());
        return new Match(
                named.withChildren(parts.stream().map(Match::whole).toList()),
                named.withChildren(parts.stream().map(Match::used).toList()));
    }

    private Match matchRow(SchemaField wanted, RowType used, Stored stored) {
        List<SchemaField> fields = wanted.children();
        SortedMap<Integer, Stored> present = new TreeMap<>();
        SortedMap<Integer, Match> read = new TreeMap<>();
        for (int i = 0; i < fields.size(); i++) {
            SchemaField field = fields.get(i);
            Stored found =
                    find(
                            field,
                            stored.field.children(),
                            stored.written == null ? null : stored.written.children());
            int position = used.getFieldIndex(field.name());
            int id = Objects.requireNonNull(field.id());
            if (position >= 0
                    && (tableConstants.containsKey(id)
                            || found == null && file.defaultValue(id) != null)) {
                throw new DeclinedException(
                        "the nested field " + field.name() + " has a constant value", null);
            }
            if (found != null) {
                present.put(i, found);
                if (position >= 0) {
                    read.put(i, match(field, used.getTypeAt(position), found, false));
                }
            }
        }
        if (present.isEmpty()) {
            throw new DeclinedException("it has none of the fields of " + wanted.name(), null);
        }
        if (read.isEmpty()) {
            // Only a field shows which rows are NULL.
            int first = present.firstKey();
            read.put(
                    first,
                    match(
                            fields.get(first),
                            fields.get(first).type(),
                            Objects.requireNonNull(present.get(first)),
                            false));
        }
        SchemaField named = wanted.named(stored.field.name());
        return new Match(
                named.withChildren(withUnread(fields, read)),
                named.withChildren(read.values().stream().map(Match::used).toList()));
    }

    /**
     * A field that is not read keeps its name, unless one that is read has that name in the file.
     */
    private static List<SchemaField> withUnread(
            List<SchemaField> fields, Map<Integer, Match> read) {
        Set<String> taken =
                read.values().stream()
                        .map(match -> match.whole.name())
                        .collect(Collectors.toCollection(HashSet::new));
        List<SchemaField> all = new ArrayList<>();
        for (SchemaField field : fields) {
            Match match = read.get(all.size());
            String name = field.name();
            while (match == null && !taken.add(name)) {
                name += "_";
            }
            all.add(match == null ? field.named(name) : match.whole);
        }
        return all;
    }

    /** The type as which the loader is to read a scalar field. */
    private LogicalType leafType(SchemaField wanted, Stored stored, boolean topLevel) {
        LogicalType type = stored.field.type();
        if (stored.written != null
                && !(TypeChanges.keepsValues(stored.written.type(), wanted.type())
                        && keepsDigits(type, stored.written.type()))) {
            throw otherType(wanted);
        }
        if (TypeChanges.areAlike(type, wanted.type())) {
            return wanted.type();
        }
        if (TypeChanges.widens(type, wanted.type()) && (topLevel || formatWidens)) {
            return formatWidens ? wanted.type() : type.copy(wanted.type().isNullable());
        }
        throw otherType(wanted);
    }

    /** Paimon reads Parquet's timestamps in the coarsest unit that holds their declared digits. */
    private boolean keepsDigits(LogicalType stored, LogicalType written) {
        return formatWidens
                || !(stored.is(LogicalTypeFamily.TIMESTAMP)
                        && written.is(LogicalTypeFamily.TIMESTAMP))
                || LogicalTypeChecks.getPrecision(stored)
                        < Math.max(1, LogicalTypeChecks.getPrecision(written)) + 3;
    }

    private static DeclinedException otherType(SchemaField wanted) {
        return new DeclinedException(
                "the plugin cannot decode the field %s as %s from its stored type, encoding or codec"
                        .formatted(wanted.name(), wanted.type().asSummaryString()),
                null);
    }
}
