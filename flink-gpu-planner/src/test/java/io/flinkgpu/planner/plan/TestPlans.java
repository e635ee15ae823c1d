package io.flinkgpu.planner.plan;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.GpuOptions;
import io.flinkgpu.formats.source.ScanPlan;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.planner.estimate.ColumnEstimate;
import io.flinkgpu.planner.estimate.RelationEstimate;
import io.flinkgpu.planner.explain.ExplainTerms;
import io.flinkgpu.planner.plan.origin.FlinkLayout;
import io.flinkgpu.planner.plan.origin.FlinkNode;
import io.flinkgpu.planner.plan.origin.FlinkOrigin;
import io.flinkgpu.planner.plan.origin.PlacementFacts;
import io.flinkgpu.planner.plan.property.SizeEstimate;
import io.flinkgpu.planner.plan.property.Usage;
import io.flinkgpu.planner.plan.spec.ColumnNumbers;
import io.flinkgpu.planner.plan.spec.JoinCondition;
import io.flinkgpu.planner.plan.spec.JoinStrategy;
import io.flinkgpu.planner.plan.spec.JoinType;
import io.flinkgpu.planner.plan.spec.Projection;
import io.flinkgpu.planner.plan.spec.Scalar;
import io.flinkgpu.planner.plan.spec.ScanSource;
import io.flinkgpu.runtime.aggregate.AggregateStep;
import io.flinkgpu.runtime.engine.SortKey;
import io.flinkgpu.runtime.join.JoinOutputOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Builds small plans without Flink's planner. Every column is an INT of four bytes. */
public final class TestPlans {
    /** Broadcasts up to 1,000 bytes. */
    public static final PlanOptions OPTIONS =
            options(GpuOptions.Placement.COST, GpuOptions.Fallback.ALLOW, false);

    public static final LogicalType INT = new IntType();

    private TestPlans() {}

    public static PlanOptions options(
            GpuOptions.Placement placement, GpuOptions.Fallback fallback, boolean mixedCluster) {
        return new PlanOptions(placement, fallback, mixedCluster, true, 1000, true, true);
    }

    /** Describes a node of Flink's plan. Each of its columns has a different value in every row. */
    public static final class Spec {
        private final String name;
        private final double rows;
        private final RowType rowType;
        private final Map<Integer, ColumnEstimate> estimates = new HashMap<>();
        private FlinkNode.Kind kind = FlinkNode.Kind.OTHER;
        private FlinkLayout promised = new FlinkLayout(FlinkLayout.Kind.ANY, List.of());
        private PlacementFacts facts =
                new PlacementFacts(0, false, false, null, false, false, false);
        private FlinkOrigin.FineColumns fine =
                new FlinkOrigin.FineColumns(List.of(Set.of(), Set.of()), Set.of());

        private Spec(String name, double rows, List<String> columns) {
            this.name = name;
            this.rows = rows;
            this.rowType =
                    new RowType(
                            columns.stream()
                                    .map(column -> new RowType.RowField(column, INT))
                                    .toList());
        }

        public Spec kind(FlinkNode.Kind newKind) {
            kind = newKind;
            return this;
        }

        public Spec promises(FlinkLayout.Kind distribution, int... orderedBy) {
            promised = new FlinkLayout(distribution, ascending(orderedBy));
            return this;
        }

        public Spec facts(PlacementFacts newFacts) {
            facts = newFacts;
            return this;
        }

        public Spec gains(double gain) {
            return facts(new PlacementFacts(gain, false, false, null, false, false, false));
        }

        public Spec keepsOrder() {
            return facts(new PlacementFacts(0, true, false, null, false, false, false));
        }

        public Spec fine(List<Set<Integer>> inputs, Set<Integer> output) {
            fine = new FlinkOrigin.FineColumns(inputs, output);
            return this;
        }

        /** Gives a column fewer values than there are rows. */
        public Spec distinct(int column, double values) {
            estimates.put(column, estimate(values, 1));
            return this;
        }

        /** Makes a column one without statistics. */
        public Spec unknown(int column) {
            estimates.put(column, estimate(rows, 0));
            return this;
        }

        private ColumnEstimate estimate(double values, double certainty) {
            return new ColumnEstimate(
                    values, values, certainty, 0, null, 4, new ColumnEstimate.Origin(rows));
        }

        public NodeHeader header() {
            ColumnEstimate column = estimate(rows, 1);
            return new NodeHeader(
                    NodeLabel.of(name),
                    rowType,
                    new SizeEstimate(
                            new RelationEstimate(
                                    rows,
                                    IntStream.range(0, rowType.getFieldCount())
                                            .mapToObj(i -> estimates.getOrDefault(i, column))
                                            .toList()),
                            true),
                    new FlinkOrigin(new Handle(name, kind), rowType, promised, fine, facts));
        }

        public ScanNode scan() {
            return new ScanNode(header(), new Files(rowType.getFieldNames()), false);
        }

        public FlinkOperator onFlink(PlanNode... inputs) {
            return FlinkOperator.of(
                    requireNonNull(header().origin()),
                    header().size(),
                    List.of(inputs),
                    Reason.of("a reason"));
        }

        public CalcNode calc(PlanNode input, Scalar... outputs) {
            return new CalcNode(header(), input, new Projection(List.of(outputs), null));
        }

        /** Groups by the first column. */
        public AggregateNode aggregate(PlanNode input, AggregateStep.Phase phase) {
            return new AggregateNode(
                    header(),
                    input,
                    new int[] {0},
                    phase,
                    List.of(),
                    true,
                    header().size().bytes(),
                    false);
        }
    }

    /**
     * @param columns their names, separated by spaces
     */
    public static Spec node(String name, double rows, String columns) {
        return new Spec(name, rows, List.of(columns.split(" ")));
    }

    public static ScanNode scan(double rows, String columns) {
        return node("Scan", rows, columns).scan();
    }

    /** Copies some columns. */
    public static CalcNode project(PlanNode input, int... columns) {
        return new Spec("Calc", input.size().rows(), ColumnNumbers.pick(input.names(), columns))
                .calc(
                        input,
                        Arrays.stream(columns).mapToObj(TestPlans::column).toArray(Scalar[]::new));
    }

    /**
     * An inner join on the first column of each side, for which Flink has partitioned both and
     * builds the right one.
     */
    public static JoinNode join(PlanNode left, PlanNode right) {
        return join(JoinType.INNER, left, right);
    }

    public static JoinNode join(JoinType type, PlanNode left, PlanNode right) {
        List<String> names = Stream.concat(left.names().stream(), right.names().stream()).toList();
        return join(
                new Spec("Join", Math.max(left.size().rows(), right.size().rows()), names),
                type,
                left,
                right);
    }

    public static JoinNode join(Spec spec, JoinType type, PlanNode left, PlanNode right) {
        return new JoinNode(
                spec.header(),
                left,
                right,
                type,
                new JoinCondition(new int[] {0}, new int[] {0}, false, false, null),
                ColumnNumbers.all(left.width() + right.width()),
                new JoinStrategy(1, false),
                JoinOutputOrder.ANY,
                new JoinNode.FlinkChoice(true, false));
    }

    public static UnionNode union(PlanNode... inputs) {
        return new UnionNode(new Spec("Union", 10, inputs[0].names()).header(), List.of(inputs));
    }

    public static List<SortKey> ascending(int... columns) {
        return Arrays.stream(columns).mapToObj(column -> new SortKey(column, true, true)).toList();
    }

    public static Scalar column(int index) {
        return new Scalar.Column(index, INT);
    }

    public static Plan plan(PlanNode... roots) {
        return new Plan(List.of(roots));
    }

    /**
     * The nodes by name, such as {@code Join(Scan, broadcast(Scan))}. An exchange shows its
     * distribution instead.
     */
    public static String shape(PlanNode node) {
        NodeLabel label = ExplainTerms.of(node);
        String name = String.valueOf(label.terms().getOrDefault("distribution", label.name()));
        return node.inputs().isEmpty()
                ? name
                : node.inputs().stream()
                        .map(TestPlans::shape)
                        .collect(Collectors.joining(", ", name + "(", ")"));
    }

    /** The shapes of all roots, separated by semicolons. */
    public static String shape(Plan plan) {
        return plan.roots().stream().map(TestPlans::shape).collect(Collectors.joining("; "));
    }

    /** The plan's nodes of one class, in the order of EXPLAIN. */
    public static <T> List<T> all(Plan plan, Class<T> type) {
        return plan.graph().nodes().stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** A function of one column. */
    public record Call(int operand, boolean canFail, boolean canRepeat) implements Scalar {
        @Override
        public LogicalType type() {
            return INT;
        }

        @Override
        public int copiedColumn() {
            return -1;
        }

        @Override
        public int[] readColumns() {
            return new int[] {operand};
        }

        @Override
        public Scalar mapColumns(IntUnaryOperator newNumber) {
            return new Call(newNumber.applyAsInt(operand), canFail, canRepeat);
        }

        @Override
        public List<Scalar> conjuncts() {
            return List.of(this);
        }

        @Override
        public Usage usage(Usage result) {
            return Usage.ofPart(operand, result.isNone() && !canFail ? Usage.NONE : Usage.WHOLE);
        }
    }

    private record Handle(String name, Kind kind) implements FlinkNode {
        @Override
        public OptionalInt windowTimeColumn() {
            return name.equals("GroupWindow") ? OptionalInt.of(0) : OptionalInt.empty();
        }

        @Override
        public FlinkNode newExchange() {
            return new Handle("Exchange", Kind.EXCHANGE);
        }

        @Override
        public FlinkNode newSort() {
            return new Handle("Sort", Kind.SORT);
        }

        @Override
        public FlinkNode newSort(int column) {
            return new Handle("SortBy" + column, Kind.SORT);
        }

        @Override
        public FlinkNode withoutBroadcast() {
            return this;
        }
    }

    private record Files(List<String> names) implements ScanSource {
        @Override
        public boolean canFail() {
            return false;
        }

        @Override
        public boolean skipsByKeys() {
            return true;
        }

        @Override
        public String describe(int[] columns, Usage usage) {
            return Arrays.stream(columns)
                    .filter(column -> !usage.part(column).isNone())
                    .mapToObj(names::get)
                    .collect(Collectors.joining(", "));
        }

        @Override
        public Optional<Object> decodedAs(int column, Usage usage) {
            return usage.part(column).isNone()
                    ? Optional.empty()
                    : Optional.of(List.of(names, column));
        }

        @Override
        public ScanPlan plan(
                int[] columns, List<Scalar> filters, Usage usage, IntUnaryOperator scans) {
            throw new UnsupportedOperationException("These files cannot be read");
        }
    }
}
