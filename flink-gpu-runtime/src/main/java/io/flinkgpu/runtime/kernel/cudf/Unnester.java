package io.flinkgpu.runtime.kernel.cudf;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.Table;
import io.flinkgpu.runtime.batch.Batch;
import io.flinkgpu.runtime.engine.Engine;
import io.flinkgpu.runtime.engine.Unnesting;
import io.flinkgpu.runtime.engine.cudf.Workspace;
import io.flinkgpu.runtime.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a column of arrays or maps apart in device memory. */
@Internal
public final class Unnester {
    private static final Logger LOG = LoggerFactory.getLogger(Unnester.class);

    private final Unnesting plan;
    private final Frame collections;
    private final Workspace work;

    /** The first columns of the result, with a row for each element. The others are NULL. */
    private final List<Value> columns = new ArrayList<>();

    /** The elements that give a row. */
    private Value kept = Value.constant(true);

    private Unnester(Unnesting plan, Batch batch, Workspace work) {
        LogicalType type = plan.collectionType();
        List<Expression> arguments = List.of(new Expression.ColumnReference(0, type));
        this.plan = plan;
        this.work = work;
        this.collections =
                new Frame(new Expression.Call("UNNEST", arguments, type), batch, work, null);
    }

    /** As {@link Engine#unnest}. */
    public static Optional<Batch> unnest(Batch collections, Unnesting plan) {
        if (plan.hostReason().isPresent()) {
            return Optional.empty();
        }
        try (Workspace work = new Workspace()) {
            Unnester unnester = new Unnester(plan, collections, work);
            return Optional.of(unnester.export(unnester.open()));
        } catch (Declined declined) {
            LOG.debug(
                    "Declined to unnest {} rows: {}",
                    collections.rowCount(),
                    declined.getMessage());
            return Optional.empty();
        }
    }

    /** Fills the columns, and gives their frame. */
    private Frame open() {
        Value rowNumbers = Value.of(work.rowNumbers(collections.rowCount()));
        if (collections.argument(0).isNull()) {
            if (!plan.keepsEmpty()) {
                return collections.withRows(0);
            }
            columns.add(rowNumbers);
            return collections;
        }
        Nested collection = Nested.first(collections);
        Numbers sizes = collection.cardinality();
        Runs runs =
                new Runs(
                        plan.keepsEmpty()
                                ? sizes.constant(1).except(sizes.isAbove(1), sizes)
                                : sizes);
        if (!runs.isEmpty()) {
            columns.add(runs.spread(rowNumbers));
            Numbers all = runs.indexes();
            Numbers index = plan.keepsEmpty() ? all.onlyIf(all.isBelow(runs.spread(sizes))) : all;
            addElements(collection.at(runs.spread(collection.start())), index);
            if (plan.withOrdinality()) {
                columns.add(index.plus(1).value());
            }
        }
        return runs.frame();
    }

    /**
     * @param index NULL where a row stands for an empty collection
     */
    private void addElements(Nested collection, Numbers index) {
        LogicalType element = collection.type().getChildren().get(0);
        if (collection.type().is(LogicalTypeRoot.MAP)) {
            add(collection, map -> map.keys().element(index.in(map.start().frame())));
            add(collection, map -> map.values().element(index.in(map.start().frame())));
        } else if (element.is(LogicalTypeRoot.ROW)) {
            addFields(collection.open(collection.element(index), element), index);
        } else {
            add(collection, array -> array.element(index.in(array.start().frame())));
        }
    }

    private void addFields(Nested row, Numbers index) {
        Frame frame = index.frame();
        Value nullRow =
                frame.and(
                        frame.isPresent(index.value()),
                        frame.not(frame.isPresent(row.start().value())));
        if (frame.any(nullRow)) {
            if (plan.keepsEmpty() || plan.withOrdinality()) {
                throw new Declined("an element is a NULL row");
            }
            kept = frame.not(nullRow);
        }
        for (int i = 0; i < row.type().getChildren().size(); i++) {
            int field = i;
            add(row, each -> each.field(field));
        }
    }

    private void add(Nested holder, Function<Nested, SerializedField> part) {
        Numbers start = holder.start();
        columns.add(
                start.value().isNull()
                        ? Value.NULL
                        : start.frame()
                                .briefly(
                                        inner -> part.apply(holder.at(start.in(inner))).copyOut()));
    }

    private Batch export(Frame frame) {
        List<LogicalType> types = plan.resultTypes();
        List<ColumnView> views = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            Value value = i < columns.size() ? columns.get(i) : Value.NULL;
            views.add(value.asColumn(work, types.get(i), frame.rowCount()));
        }
        Table all = work.table(views);
        return work.export(
                types,
                Boolean.TRUE.equals(kept.constantOrNull())
                        ? all
                        : work.own(all.filter(frame.column(kept, DType.BOOL8))));
    }
}
