package io.flinkgpu.planner.rule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import io.flinkgpu.planner.expression.Columns;
import io.flinkgpu.planner.expression.ExpressionCompiler;
import io.flinkgpu.planner.node.Distribution;
import io.flinkgpu.planner.node.GpuNode;
import io.flinkgpu.planner.node.Layout;
import io.flinkgpu.planner.node.StagePart;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.expand.ExpandStep;
import io.flinkgpu.runtime.step.StepFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * The inputs of a union and of the unions within it. Those that only filter and project one source
 * run as one step in that source's stage, where each would otherwise be a stage of its own: Flink
 * plans a list of VALUES with expressions as a branch for each row.
 *
 * <p>As in Flink's chain, a branch that is listed several times runs once.
 */
final class Branches {
    private final Union union;
    private final Conversion conversion;
    private final Set<RelNode> unions = new HashSet<>();
    private final List<Listing> listings = new ArrayList<>();

    /** One input of one of the unions. */
    private record Listing(RelNode union, int index, RelNode node) {}

    /**
     * @param projects whether the node is a calc that is taken into the step
     */
    private record Branch(Listing first, int copies, boolean projects) {
        RelNode node() {
            return first.node();
        }

        /** Over the source: the outputs, then any condition. */
        List<RexNode> expressions() {
            return projects
                    ? CalcRule.expressions(((Calc) node()).getProgram())
                    : Columns.references(node());
        }
    }

    Branches(Union union, Conversion conversion) {
        this.union = union;
        this.conversion = conversion;
        flatten(union);
    }

    private void flatten(RelNode holder) {
        unions.add(holder);
        for (int i = 0; i < holder.getInputs().size(); i++) {
            RelNode input = conversion.source(holder, i);
            if (input instanceof Union
                    && conversion.isPrivate(input)
                    && conversion.droppedDigits(holder, i).isEmpty()) {
                flatten(input);
            } else {
                listings.add(new Listing(holder, i, input));
            }
        }
    }

    /** Nodes that together give the union's rows. If there is one, it has the union's row type. */
    List<GpuNode> convert() {
        Map<Boolean, List<Listing>> fusible =
                listings.stream()
                        .collect(
                                partitioningBy(
                                        listing ->
                                                hasUnionsTypes(listing.node())
                                                        && conversion
                                                                .droppedDigits(
                                                                        listing.union(),
                                                                        listing.index())
                                                                .isEmpty()));
        List<Branch> branches =
                group(requireNonNull(fusible.get(true)), Listing::node).stream()
                        .map(same -> new Branch(same.get(0), same.size(), projects(same.get(0))))
                        .toList();
        return Stream.concat(
                        group(branches, this::sourceOf).stream().map(this::convert),
                        requireNonNull(fusible.get(false)).stream().map(this::rowsOf))
                .toList();
    }

    private static <T> Collection<List<T>> group(List<T> items, Function<T, RelNode> key) {
        return items.stream().collect(groupingBy(key, LinkedHashMap::new, toList())).values();
    }

    /**
     * An exchange gives its columns the reader's types, but within a stage they keep their own.
     * Nothing goes by the declared length of text.
     */
    private boolean hasUnionsTypes(RelNode node) {
        List<LogicalType> given = ColumnTypes.of(node);
        List<LogicalType> wanted = ColumnTypes.of(union);
        return IntStream.range(0, wanted.size())
                .allMatch(
                        i ->
                                wanted.get(i).is(LogicalTypeFamily.CHARACTER_STRING)
                                        || given.get(i)
                                                .copy(true)
                                                .equals(wanted.get(i).copy(true)));
    }

    /** A filter on files keeps a scan of its own, which may skip most of them. */
    private boolean projects(Listing listing) {
        if (!(listing.node() instanceof Calc calc)
                || !conversion.isConverted(calc)
                || !conversion.droppedDigits(calc, 0).isEmpty()
                || !unions.containsAll(conversion.consumers(calc))) {
            return false;
        }
        RelNode source = conversion.source(calc, 0);
        return calc.getProgram().getCondition() == null
                || !(source instanceof TableScan && conversion.isConverted(source));
    }

    private RelNode sourceOf(Branch branch) {
        return branch.projects() ? conversion.source(branch.node(), 0) : branch.node();
    }

    private GpuNode convert(List<Branch> ofOneSource) {
        if (ofOneSource.size() > 1) {
            return fuse(ofOneSource);
        }
        Branch only = ofOneSource.get(0);
        return only.copies() == 1
                ? rowsOf(only.first())
                : fuse(List.of(new Branch(only.first(), only.copies(), false)));
    }

    private GpuNode rowsOf(Listing listing) {
        return conversion.input(listing.union(), listing.index());
    }

    private GpuNode fuse(List<Branch> branches) {
        Branch first = branches.get(0);
        int[] read =
                Columns.readBy(
                        branches.stream().flatMap(each -> each.expressions().stream()).toList());
        Optional<GpuNode> narrowed =
                first.projects()
                        ? conversion.narrowedInput(first.node(), read, List.of())
                        : Optional.empty();
        GpuNode input =
                narrowed.orElseGet(
                        () ->
                                first.projects()
                                        ? conversion.input(first.node(), 0)
                                        : rowsOf(first.first()));
        int[] given = narrowed.isPresent() ? read : Columns.all(input);
        ExpressionCompiler compiler = conversion.compiler();
        List<ExpandStep.Projection> projections =
                branches.stream()
                        .map(
                                branch ->
                                        new ExpandStep.Projection(
                                                CalcRule.step(
                                                        compiler,
                                                        Columns.renumber(
                                                                branch.expressions(), given),
                                                        union.getRowType().getFieldNames(),
                                                        input),
                                                branch.copies()))
                        .toList();
        return new GpuNode(
                union.getCluster(),
                new GpuNode.Label(
                        "GpuBranches",
                        terms(branches),
                        compiler.hostExpressions().stream().distinct().toList()),
                new StagePart.Steps(
                        List.of(new ExpandStep.Factory(projections), passThrough(compiler))),
                List.of(input),
                union.getRowType(),
                Layout.unordered(
                        input.layout().isSingle() ? Distribution.SINGLE : Distribution.ANY),
                branches.stream()
                        .mapToDouble(branch -> branch.copies() * conversion.rows(branch.node()))
                        .sum());
    }

    /** A stage joins small batches before each step, but not before its end. */
    private StepFactory<Batch> passThrough(ExpressionCompiler compiler) {
        return compiler.calc(
                null,
                Columns.references(union),
                union.getRowType().getFieldNames(),
                ColumnTypes.of(union));
    }

    /** Each branch's terms as a calc has them, with the branch's number. */
    private static Map<String, Object> terms(List<Branch> branches) {
        Map<String, Object> terms = new LinkedHashMap<>();
        for (int i = 0; i < branches.size(); i++) {
            Branch branch = branches.get(i);
            String number = "#" + i;
            Map<String, Object> own =
                    branch.projects()
                            ? GpuNode.Label.like("", branch.node()).terms()
                            : Map.of(
                                    "select",
                                    String.join(", ", branch.node().getRowType().getFieldNames()));
            own.forEach((term, value) -> terms.put(term + number, value));
            if (branch.copies() > 1) {
                terms.put("copies" + number, branch.copies());
            }
        }
        return terms;
    }
}
