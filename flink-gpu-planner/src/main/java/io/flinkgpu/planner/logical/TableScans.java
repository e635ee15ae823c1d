package io.flinkgpu.planner.logical;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.hook.LogicalQuery;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** Lists the scans of a logical plan, and puts other plans in their place. */
final class TableScans {
    private final RelNode root;

    /** The nodes below a {@code FOR SYSTEM_TIME AS OF}. */
    private final Set<RelNode> versioned = new HashSet<>();

    TableScans(RelNode root) {
        this.root = root;
        Trees.nodes(root).stream()
                .filter(Snapshot.class::isInstance)
                .forEach(snapshot -> versioned.addAll(Trees.nodes(snapshot)));
    }

    List<LogicalQuery.Scan> list() {
        return Trees.nodes(root).stream()
                .filter(TableScans::readsTable)
                .map(scan -> new LogicalQuery.Scan(table(scan), isReplaceable(scan)))
                .toList();
    }

    RelNode replace(Map<ObjectIdentifier, RelNode> replacements) {
        return Trees.transformUp(
                root,
                node -> {
                    RelNode other =
                            readsTable(node) && isReplaceable(node)
                                    ? replacements.get(table(node).getIdentifier())
                                    : null;
                    return other == null ? node : withColumnsOf(node, other);
                });
    }

    private static boolean readsTable(RelNode node) {
        return node instanceof TableScan && node.getTable() instanceof TableSourceTable;
    }

    private static ContextResolvedTable table(RelNode scan) {
        return ((TableSourceTable) requireNonNull(scan.getTable())).contextResolvedTable();
    }

    private boolean isReplaceable(RelNode scan) {
        return !versioned.contains(scan)
                && FlinkHints.getHintedOptions(((TableScan) scan).getHints()).isEmpty()
                && table(scan).getResolvedSchema().getColumns().stream()
                        .noneMatch(Column.MetadataColumn.class::isInstance);
    }

    private static RelNode withColumnsOf(RelNode scan, RelNode other) {
        RexBuilder rex = scan.getCluster().getRexBuilder();
        List<String> names = other.getRowType().getFieldNames();
        List<RexNode> columns =
                scan.getRowType().getFieldList().stream()
                        .map(
                                (RelDataTypeField field) ->
                                        rex.ensureType(
                                                field.getType(),
                                                rex.makeInputRef(
                                                        other, names.indexOf(field.getName())),
                                                false))
                        .toList();
        return LogicalProject.create(other, List.of(), columns, scan.getRowType(), Set.of());
    }
}
