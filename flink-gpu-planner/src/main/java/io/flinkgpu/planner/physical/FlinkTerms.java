package io.flinkgpu.planner.physical;

import io.flinkgpu.planner.plan.NodeLabel;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.externalize.RelWriterImpl;
import org.apache.calcite.sql.SqlExplainLevel;
import org.apache.calcite.util.Pair;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Reads the terms that one of Flink's nodes shows in EXPLAIN. Some of its fields can be read in no
 * other way.
 */
@Internal
public final class FlinkTerms {
    private FlinkTerms() {}

    /** A label with the terms of the node that it replaces. */
    public static NodeLabel label(String name, RelNode replaced) {
        return new NodeLabel(name, of(replaced));
    }

    /** All the node's terms but its inputs. */
    public static Map<String, Object> of(RelNode node) {
        Map<String, Object> terms = new LinkedHashMap<>();
        node.explain(
                new RelWriterImpl(
                        new PrintWriter(Writer.nullWriter()),
                        SqlExplainLevel.EXPPLAN_ATTRIBUTES,
                        false) {
                    @Override
                    protected void explain_(
                            RelNode explained, List<Pair<String, @Nullable Object>> values) {
                        for (Pair<String, @Nullable Object> value : values) {
                            if (value.right != null && !(value.right instanceof RelNode)) {
                                terms.put(value.left, value.right);
                            }
                        }
                    }
                });
        return terms;
    }
}
