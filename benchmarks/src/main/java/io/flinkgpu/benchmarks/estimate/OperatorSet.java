package io.flinkgpu.benchmarks.estimate;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds some nodes of the plugin's plan among the operators that stock Flink ran. The two plans may
 * differ, as in the order of joins. A node without an equal then stands for all of its kind.
 */
final class OperatorSet {
    private final Set<Operator> operators;
    private final Set<String> kinds;

    OperatorSet(List<Operator> wanted, List<Operator> ran) {
        this.operators = Set.copyOf(wanted);
        // A connector's own operators do not say which table they write.
        this.kinds =
                wanted.stream()
                        .filter(operator -> operator.isSink() || !ran.contains(operator))
                        .map(Operator::kind)
                        .collect(Collectors.toSet());
    }

    boolean contains(Operator operator) {
        return operators.contains(operator) || kinds.contains(operator.kind());
    }
}
