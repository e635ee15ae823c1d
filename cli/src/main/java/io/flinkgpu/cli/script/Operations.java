package io.flinkgpu.cli.script;

import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.DeleteFromFilterOperation;
import org.apache.flink.table.operations.DescribeCatalogOperation;
import org.apache.flink.table.operations.DescribeFunctionOperation;
import org.apache.flink.table.operations.DescribeModelOperation;
import org.apache.flink.table.operations.DescribeTableOperation;
import org.apache.flink.table.operations.ExplainOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.ShowOperation;
import org.apache.flink.table.operations.StatementSetOperation;

/** Tells the kinds of parsed statements apart. */
@Internal
public final class Operations {
    private Operations() {}

    public static boolean onlyPrints(Operation operation) {
        return Stream.of(
                        ShowOperation.class,
                        ExplainOperation.class,
                        DescribeCatalogOperation.class,
                        DescribeFunctionOperation.class,
                        DescribeModelOperation.class,
                        DescribeTableOperation.class)
                .anyMatch(kind -> kind.isInstance(operation));
    }

    /** Whether the planner makes a job of it. */
    static boolean isJob(Operation operation) {
        return operation instanceof QueryOperation
                || operation instanceof StatementSetOperation
                || operation instanceof ModifyOperation
                        && !(operation instanceof DeleteFromFilterOperation);
    }

    /** The inserts of a statement set, or else the statement itself. */
    static List<Operation> parts(Operation operation) {
        return operation instanceof StatementSetOperation set
                ? List.copyOf(set.getOperations())
                : List.of(operation);
    }

    /** The insert of a CREATE or REPLACE TABLE AS, whose table has to exist by now. Others stay. */
    public static Operation withoutCreation(Operation operation, CatalogManager catalogs) {
        if (operation instanceof CreateTableASOperation create) {
            return create.toSinkModifyOperation(catalogs);
        }
        return operation instanceof ReplaceTableAsOperation replace
                ? replace.toSinkModifyOperation(catalogs)
                : operation;
    }
}
