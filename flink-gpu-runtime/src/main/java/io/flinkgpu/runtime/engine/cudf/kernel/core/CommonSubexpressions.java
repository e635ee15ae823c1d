package io.flinkgpu.runtime.engine.cudf.kernel.core;

import io.flinkgpu.runtime.engine.cudf.column.Workspace;
import io.flinkgpu.runtime.expression.Expression;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Remembers shared work while a list of expressions is evaluated over one batch: the values of
 * calls that occur several times, and what kernels derive from an argument, such as the tokens of a
 * JSON text.
 */
final class CommonSubexpressions implements AutoCloseable {
    private final Workspace work = new Workspace();
    private final Set<Expression> repeated = new HashSet<>();
    private final Map<Object, Object> known = new HashMap<>();

    /**
     * How often a kernel went on with rows that it would have declined, had Flink evaluated them. A
     * value that was made meanwhile is wrong in those rows, and so of no use under another guard.
     */
    private int skippedDeclines;

    CommonSubexpressions(List<Expression> expressions) {
        findRepeated(expressions, new HashSet<>());
    }

    private void findRepeated(List<Expression> expressions, Set<Expression> seen) {
        for (Expression expression : expressions) {
            if (expression instanceof Expression.Call call) {
                if (seen.add(call)) {
                    findRepeated(call.arguments(), seen);
                } else {
                    repeated.add(call);
                }
            }
        }
    }

    /** Owns its temporaries until the last expression has been evaluated. */
    Workspace work() {
        return work;
    }

    /** The value of a call, which is computed only if it is not known yet. */
    Value valueOf(Expression.Call call, Supplier<Value> compute) {
        return repeated.contains(call)
                ? once(call, Value.class, skippedDeclines, () -> compute.get().retainIn(work))
                : compute.get();
    }

    /**
     * Looks something up, or makes it in {@link #work} and remembers it.
     *
     * @param skippedBefore {@link #skippedDeclines()} from before its inputs were evaluated
     */
    <T> T once(Object key, Class<T> type, int skippedBefore, Supplier<T> make) {
        if (known.containsKey(key)) {
            return type.cast(known.get(key));
        }
        T made = make.get();
        if (skippedDeclines == skippedBefore) {
            known.put(key, made);
        }
        return made;
    }

    int skippedDeclines() {
        return skippedDeclines;
    }

    void skipDecline() {
        skippedDeclines++;
    }

    @Override
    public void close() {
        work.close();
    }
}
