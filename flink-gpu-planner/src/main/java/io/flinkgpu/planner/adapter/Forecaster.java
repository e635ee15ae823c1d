package io.flinkgpu.planner.adapter;

import io.flinkgpu.formats.files.FileReadException;
import io.flinkgpu.formats.scan.FallbackFiles;
import io.flinkgpu.hook.Forecast;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.plan.PlanNode;
import io.flinkgpu.planner.plan.ScanNode;
import io.flinkgpu.planner.plan.SinkNode;
import io.flinkgpu.planner.preview.StandIns;
import io.flinkgpu.planner.scan.FileScans;
import io.flinkgpu.planner.scan.FileTables;
import io.flinkgpu.planner.statistics.Estimates;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.FlinkRelNode;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** Finds the size of each node of a finished plan, and the rows and files that it may decline. */
final class Forecaster {
    private final StandIns standIns;
    private final Estimates estimates;
    private final Map<PlanNode, ExpressionCompiler> compilers;
    private final Set<Reason> warnings;
    private final Map<PlanNode, Forecast.Node> known = new IdentityHashMap<>();

    /**
     * @param compilers for each GPU node, the one that has compiled its expressions
     */
    Forecaster(
            StandIns standIns, Map<PlanNode, ExpressionCompiler> compilers, List<Reason> warnings) {
        this.standIns = standIns;
        this.estimates = standIns.estimates();
        this.compilers = compilers;
        this.warnings = new LinkedHashSet<>(warnings);
    }

    Forecast forecast(PlanReporter plan) {
        Map<Integer, Forecast.Node> nodes = new LinkedHashMap<>();
        plan.planNodes().forEach((id, node) -> nodes.put(id, of(node)));
        return new Forecast(plan.report(), nodes, List.copyOf(warnings));
    }

    private Forecast.Node of(PlanNode node) {
        Forecast.Node forecast = known.get(node);
        if (forecast == null) {
            forecast = derive(node, node.inputs().stream().map(this::of).toList());
            known.put(node, forecast);
        }
        return forecast;
    }

    private Forecast.Node derive(PlanNode node, List<Forecast.Node> inputs) {
        Optional<RelNode> rel =
                Optional.ofNullable(node.header().origin())
                        .map(origin -> RelHandle.unwrap(origin.node()));
        Optional<String> standIn =
                rel.filter(unused -> inputs.isEmpty()).flatMap(standIns::scannedBy);
        // A node that a pass has added passes on the rows of its input.
        double rows =
                rel.map(estimates::rows)
                        .orElseGet(
                                () -> inputs.isEmpty() ? node.size().rows() : inputs.get(0).rows());
        Forecast.Basis own = standIn.isPresent() ? Forecast.Basis.STAND_IN : Forecast.Basis.DATA;
        if (inputs.isEmpty() && rel.filter(estimates::isKnown).isEmpty()) {
            own = Forecast.Basis.UNKNOWN;
        }
        return new Forecast.Node(
                rows,
                rows * node.size().bytes() / node.size().rows(),
                inputs.stream().map(Forecast.Node::basis).reduce(own, Forecast.Basis::and),
                standIn,
                Optional.ofNullable(compilers.get(node))
                        .map(ExpressionCompiler::declines)
                        .orElse(List.of()),
                node instanceof ScanNode scan && !isMissing(rel.orElseThrow())
                        ? hostDecoded(scan)
                        : List.of(),
                rel.map(origin -> ((FlinkRelNode) origin).getRelDetailedDescription()),
                node instanceof SinkNode || node instanceof ScanNode && isText(rel.orElseThrow()));
    }

    private static boolean isText(RelNode scan) {
        return scan.getTable() instanceof TableSourceTable table && FileScans.isText(table);
    }

    private static boolean isMissing(RelNode scan) {
        return scan.getTable() instanceof TableSourceTable table
                && FileTables.readsFiles(table)
                && FileTables.isMissing(table);
    }

    private List<Forecast.Files> hostDecoded(ScanNode scan) {
        try {
            FallbackFiles found = scan.plan().fallbackFiles();
            return found.findings().stream()
                    .collect(
                            Collectors.groupingBy(
                                    FallbackFiles.Finding::reason,
                                    LinkedHashMap::new,
                                    Collectors.toList()))
                    .values()
                    .stream()
                    .map(alike -> files(alike, found.scale()))
                    .toList();
        } catch (FileReadException e) {
            warnings.add(Reason.of("the job may fail: " + e.getMessage()));
            return List.of();
        }
    }

    private static Forecast.Files files(List<FallbackFiles.Finding> alike, double scale) {
        return new Forecast.Files(
                Reason.ofMessage(alike.get(0).reason()),
                Math.round(alike.size() * scale),
                Math.round(
                        alike.stream().mapToLong(finding -> finding.file().length()).sum() * scale),
                alike.get(0).file().path().toString(),
                scale > 1);
    }
}
