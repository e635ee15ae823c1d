package io.flinkgpu.planner.ordering.search;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinkgpu.planner.ordering.search.JoinGraph.Input;
import io.flinkgpu.planner.ordering.search.JoinGraph.KeyClass;
import io.flinkgpu.planner.ordering.search.JoinGraph.PartitionPruning;
import io.flinkgpu.planner.ordering.search.JoinGraph.Residual;
import io.flinkgpu.planner.ordering.search.JoinGraph.SemiJoin;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A fact table, 0, refers to the dimensions 1 and 2, each of which has 1,000 possible keys. */
class OrderSearchTest {
    private static final Input FACTS = table(1_000_000);
    private static final List<KeyClass> STAR = List.of(key(0, 1), key(0, 2));

    @Test
    void joinsTheSelectiveDimensionFirst() {
        assertThat(cheapest(List.of(FACTS, table(1000), table(10)), STAR, List.of(), List.of()))
                .isEqualTo("((0 2) 1)");
        assertThat(cheapest(List.of(FACTS, table(10), table(1000)), STAR, List.of(), List.of()))
                .isEqualTo("((0 1) 2)");
    }

    @Test
    void aConditionThatCanFailWaitsForAllOfItsScope() {
        List<Input> inputs = List.of(FACTS, table(1000), table(10));
        Residual division = new Residual(0b101, 0b111, true, 0, 0, 0.5);

        assertThat(cheapest(inputs, STAR, List.of(division), List.of())).isEqualTo("((0 1) 2)");
    }

    @Test
    void aDimensionThatPrunesPartitionsStaysAloneOnItsSide() {
        List<Input> inputs = List.of(FACTS, table(1000), table(10));
        List<KeyClass> chain = List.of(key(0, 1), key(1, 2));

        assertThat(cheapest(inputs, chain, List.of(), List.of())).isEqualTo("(0 (1 2))");
        assertThat(cheapest(inputs, chain, List.of(), List.of(new PartitionPruning(0b1, 0b10))))
                .isEqualTo("((0 1) 2)");
    }

    @Test
    void aSemiJoinSinksOntoTheInputThatItFiltersAndStaysOnTheRight() {
        Input subquery = new Input(5000, 0, false, new SemiJoin(0b10, true, 0.01));

        assertThat(
                        cheapest(
                                List.of(FACTS, table(1000), subquery),
                                List.of(key(0, 1)),
                                List.of(),
                                List.of()))
                .isEqualTo("(0 (1 2))");
    }

    @Test
    void findsNoOrderForACrossProductIfNestedLoopsAreOff() {
        JoinGraph graph =
                graph(
                        List.of(FACTS, table(10), table(10)),
                        List.of(key(0, 1)),
                        List.of(),
                        List.of());

        assertThat(new OrderSearch(graph, new JoinSizes(graph), false).cheapest()).isEmpty();
        assertThat(new OrderSearch(graph, new JoinSizes(graph), true).cheapest())
                .map(JoinTree::crossProducts)
                .contains(1);
    }

    private static Input table(double rows) {
        return new Input(rows, Long.BYTES, false, null);
    }

    private static KeyClass key(int first, int second) {
        return new KeyClass(1L << first | 1L << second, Map.of(first, first, second, second));
    }

    private static JoinGraph graph(
            List<Input> inputs,
            List<KeyClass> keys,
            List<Residual> residuals,
            List<PartitionPruning> prunings) {
        return new JoinGraph(inputs, keys, residuals, prunings, (first, second, classes) -> 1e-3);
    }

    private static String cheapest(
            List<Input> inputs,
            List<KeyClass> keys,
            List<Residual> residuals,
            List<PartitionPruning> prunings) {
        JoinGraph graph = graph(inputs, keys, residuals, prunings);
        return describe(
                new OrderSearch(graph, new JoinSizes(graph), true).cheapest().orElseThrow());
    }

    private static String describe(JoinTree tree) {
        return tree.sides().isEmpty()
                ? String.valueOf(Long.numberOfTrailingZeros(tree.inputs()))
                : "(" + describe(tree.sides().get(0)) + " " + describe(tree.sides().get(1)) + ")";
    }
}
