package io.flinkgpu.planner.expression;

import static java.util.Objects.requireNonNull;

import io.flinkgpu.compat.planner.SearchArguments;
import io.flinkgpu.compat.planner.SearchArguments.Range;
import io.flinkgpu.hook.Reason;
import io.flinkgpu.runtime.batch.PhysicalType;
import io.flinkgpu.runtime.batch.row.Int128Values;
import io.flinkgpu.runtime.expression.Expression;
import io.flinkgpu.runtime.signature.Signatures;
import io.flinkgpu.runtime.signature.Types;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.util.Sarg;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.data.binary.BinaryStringDataUtil;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.planner.functions.utils.ScalarSqlFunction;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.utils.DateTimeUtils;

/** Translates expressions into trees in which every call has a kernel. */
final class KernelTranslator {
    private static final LogicalType BOOLEAN = new BooleanType();

    private static final Set<SqlKind> COMPARISONS =
            Set.of(
                    SqlKind.EQUALS,
                    SqlKind.NOT_EQUALS,
                    SqlKind.LESS_THAN,
                    SqlKind.LESS_THAN_OR_EQUAL,
                    SqlKind.GREATER_THAN,
                    SqlKind.GREATER_THAN_OR_EQUAL);

    private final Set<String> disabled;
    private final boolean legacyCasts;
    private final String zone;

    /** Makes a tree of an operand. */
    private interface OperandTrees {
        Expression translate(RexCall call, int index) throws NoKernelException;
    }

    /**
     * @param disabled function names in upper case
     */
    KernelTranslator(Set<String> disabled, ReadableConfig config) {
        this.disabled = disabled;
        this.legacyCasts =
                config.get(ExecutionConfigOptions.TABLE_EXEC_LEGACY_CAST_BEHAVIOUR).isEnabled();
        this.zone = TimeZone.getTimeZone(TableConfigUtils.getLocalTimeZone(config)).getID();
    }

    Expression translate(RexNode node) throws NoKernelException {
        return translate(node, (call, index) -> translate(call.getOperands().get(index)));
    }

    /** One call by itself. Each operand that is not a literal stands in it as a column. */
    Expression translateAlone(RexCall alone) throws NoKernelException {
        return translate(
                alone,
                (call, index) -> {
                    RexNode operand = call.getOperands().get(index);
                    return operand instanceof RexLiteral
                            ? translate(operand)
                            : new Expression.ColumnReference(
                                    index, FlinkTypeFactory.toLogicalType(operand.getType()));
                });
    }

    private Expression translate(RexNode node, OperandTrees operands) throws NoKernelException {
        LogicalType type = FlinkTypeFactory.toLogicalType(node.getType());
        boolean held =
                node instanceof RexLiteral constant && !constant.isNull()
                        ? PhysicalType.supports(type)
                        : PhysicalType.canHold(type);
        if (!held && !(node instanceof RexLiteral && type.is(LogicalTypeRoot.SYMBOL))) {
            throw new NoKernelException("kernels do not give the type " + type.asSummaryString());
        }
        if (node instanceof RexInputRef column) {
            return new Expression.ColumnReference(column.getIndex(), type);
        }
        if (node instanceof RexLiteral literal) {
            return Literals.of(literal.getValueAs(Comparable.class), type);
        }
        if (node instanceof RexFieldAccess access) {
            Expression index =
                    new Expression.Literal((long) access.getField().getIndex(), new IntType(false));
            return call("FIELD", List.of(translate(access.getReferenceExpr()), index), type);
        }
        if (!(node instanceof RexCall call)) {
            throw new NoKernelException("there is no kernel for " + node.getKind());
        }
        if (call.isA(SqlKind.SEARCH)) {
            return search(operands.translate(call, 0), (RexLiteral) call.getOperands().get(1));
        }
        String function = builtInName(call.getOperator());
        List<Expression> arguments = new ArrayList<>();
        for (int i = 0; i < call.getOperands().size(); i++) {
            arguments.add(operands.translate(call, i));
        }
        if (call.isA(SqlKind.EQUALS) || call.isA(SqlKind.NOT_EQUALS)) {
            arguments =
                    List.of(
                            asTime(arguments.get(0), arguments.get(1).type()),
                            asTime(arguments.get(1), arguments.get(0).type()));
        }
        if (call.isA(COMPARISONS)) {
            arguments = alike(arguments.get(0), arguments.get(1));
        }
        return call(function, arguments, type);
    }

    /**
     * To compare a TIMESTAMP with a TIMESTAMP_LTZ, Flink casts the left one to the right one's
     * type, or the other way if the left has more digits. The way matters where clocks change.
     */
    private List<Expression> alike(Expression left, Expression right) throws NoKernelException {
        if (!Types.isTimestamp(left.type())
                || !Types.isTimestamp(right.type())
                || left.type().is(right.type().getTypeRoot())) {
            return List.of(left, right);
        }
        return LogicalTypeChecks.getPrecision(left.type())
                        > LogicalTypeChecks.getPrecision(right.type())
                ? List.of(left, converted(right, left.type()))
                : List.of(converted(left, right.type()), right);
    }

    /** A literal stays one, so that a scan can skip rows by it. */
    private Expression converted(Expression timestamp, LogicalType target)
            throws NoKernelException {
        LogicalType type = target.copy(timestamp.type().isNullable());
        if (!(timestamp instanceof Expression.Literal literal
                && literal.value() instanceof BigInteger nanos)) {
            return call("CAST", List.of(timestamp), type);
        }
        TimestampData value =
                Int128Values.timestamp(nanos.longValue(), nanos.shiftRight(Long.SIZE).longValue());
        TimeZone session = TimeZone.getTimeZone(zone);
        return new Expression.Literal(
                Literals.convert(
                        Types.isInstant(type)
                                ? DateTimeUtils.timestampToTimestampWithLocalZone(value, session)
                                : DateTimeUtils.timestampWithLocalZoneToTimestamp(value, session)),
                type);
    }

    /** Flink reads a text that is tested for equality with a date or a timestamp as one. */
    private Expression asTime(Expression operand, LogicalType other) throws NoKernelException {
        if (!Types.isText(operand.type())
                || !(Types.isDate(other) || Types.isPlainTimestamp(other))) {
            return operand;
        }
        if (!(operand instanceof Expression.Literal literal
                && literal.value() instanceof String written)) {
            return call("TRY_CAST", List.of(operand), other.copy(true));
        }
        BinaryStringData text = BinaryStringData.fromString(written);
        try {
            Object time =
                    Types.isDate(other)
                            ? BinaryStringDataUtil.toDate(text)
                            : BinaryStringDataUtil.toTimestamp(
                                    text, LogicalTypeChecks.getPrecision(other));
            return new Expression.Literal(Literals.convert(time), other);
        } catch (DateTimeException | NumberFormatException e) {
            throw new NoKernelException(
                    Reason.of(
                            "'" + written + "' is not a " + other.asSummaryString(),
                            "correct the literal"));
        }
    }

    /** A user's function may bear the name of a built-in one. */
    private String builtInName(SqlOperator operator) throws NoKernelException {
        String name = operator.getName().toUpperCase(Locale.ROOT);
        if (operator instanceof BridgingSqlFunction function) {
            if (!(function.getDefinition() instanceof BuiltInFunctionDefinition builtIn)) {
                throw userDefined(operator);
            }
            return builtIn.getName().toUpperCase(Locale.ROOT);
        }
        if (operator instanceof ScalarSqlFunction) {
            throw userDefined(operator);
        }
        if (legacyCasts
                && (operator.getKind() == SqlKind.CAST
                        || operator == FlinkSqlOperatorTable.TRY_CAST)) {
            throw new NoKernelException(
                    Reason.of(
                            "kernels do not follow '"
                                    + ExecutionConfigOptions.TABLE_EXEC_LEGACY_CAST_BEHAVIOUR.key()
                                    + "'",
                            "set it to 'disabled'"));
        }
        return name;
    }

    private static NoKernelException userDefined(SqlOperator function) {
        return new NoKernelException(
                Reason.of(
                        function.getName() + " is a user-defined function",
                        "use built-in functions, if they can do its work"));
    }

    private Expression call(String function, List<Expression> arguments, LogicalType type)
            throws NoKernelException {
        if (disabled.contains(function)) {
            throw new NoKernelException(Reason.disabled(function));
        }
        Expression.Call call = new Expression.Call(function, List.copyOf(arguments), type, zone);
        Optional<String> reason = Signatures.unsupportedReason(call);
        if (reason.isPresent()) {
            throw new NoKernelException(reason.get());
        }
        return call;
    }

    private Expression test(String function, Expression... arguments) throws NoKernelException {
        return call(function, List.of(arguments), BOOLEAN);
    }

    private Expression join(String connective, List<Expression> terms) throws NoKernelException {
        return terms.size() == 1 ? terms.get(0) : call(connective, terms, BOOLEAN);
    }

    /** As in Flink: a set of points is looked up, and anything else is compared range by range. */
    private Expression search(Expression needle, RexLiteral argument) throws NoKernelException {
        Sarg<?> sarg = requireNonNull(argument.getValueAs(Sarg.class));
        List<Range> matching = SearchArguments.ranges(sarg);
        List<Range> gaps = SearchArguments.gaps(sarg);
        if (matching.isEmpty() || gaps.isEmpty()) {
            throw new NoKernelException("there is no kernel for a search without bounds");
        }
        LogicalType type = FlinkTypeFactory.toLogicalType(argument.getType());
        Expression found;
        if (sarg.isPoints()) {
            found = lookUp(needle, matching, type);
        } else if (sarg.isComplementedPoints()) {
            found = test("NOT", lookUp(needle, gaps, type));
        } else {
            List<Expression> ranges = new ArrayList<>();
            for (Range range : matching) {
                ranges.add(within(needle, range, type));
            }
            found = join("OR", ranges);
        }
        return switch (sarg.nullAs) {
            case UNKNOWN -> found;
            case TRUE -> test("IS NOT FALSE", found);
            case FALSE -> test("IS TRUE", found);
        };
    }

    private Expression lookUp(Expression needle, List<Range> points, LogicalType type)
            throws NoKernelException {
        List<Expression> arguments = new ArrayList<>(List.of(needle));
        points.forEach(point -> arguments.add(Literals.of(requireNonNull(point.lower()), type)));
        return call("IN", arguments, BOOLEAN);
    }

    private Expression within(Expression needle, Range range, LogicalType type)
            throws NoKernelException {
        List<Expression> bounds = new ArrayList<>();
        if (range.lower() != null) {
            // Flink has a lower bound on the left, and scans skip rows by a column on the left.
            List<Expression> pair = alike(Literals.of(range.lower(), type), needle);
            if (range.lower().equals(range.upper())) {
                return test("=", pair.get(1), pair.get(0));
            }
            bounds.add(test(range.includesLower() ? ">=" : ">", pair.get(1), pair.get(0)));
        }
        if (range.upper() != null) {
            List<Expression> pair = alike(needle, Literals.of(range.upper(), type));
            bounds.add(test(range.includesUpper() ? "<=" : "<", pair.get(0), pair.get(1)));
        }
        return join("AND", bounds);
    }
}
