package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.codegen.ColumnConditions;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.AliasOrFieldOperator;
import io.sluice.planner.function.ArgumentOperator;
import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.planner.function.ConstantOperator;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.MatchOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.function.SubqueryOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Has a schemaless stream's time fields read by its zone, unit and format, wherever a query makes a
 * point in time of one. The fields themselves stay as they were sent.
 */
final class TimeFields {
  private static final RexBuilder REX = new RexBuilder(SluiceTypeFactory.INSTANCE);

  /** The aggregates whose result is one of their values. */
  private static final Set<AggregateKind> PICKING =
      EnumSet.of(
          AggregateKind.MIN,
          AggregateKind.MAX,
          AggregateKind.FIRST_VALUE,
          AggregateKind.LAST_VALUE,
          AggregateKind.FIRST_NON_NULL,
          AggregateKind.LAST_NON_NULL);

  private static final Pattern WITH_OFFSET =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ][\\d:.]+(Z|[-+]\\d\\d:\\d\\d)");

  /** What a subquery reads of the query around it, as expressions over that one's inputs. */
  private record Arguments(List<RexNode> values, List<RelNode> inputs) {}

  private final Map<Integer, Arguments> arguments = new HashMap<>();
  private final Map<CorrelationId, RelNode> outerRows = new HashMap<>();
  private final Function<StreamSchema, RelNode> derivedStreams;
  private final Map<StreamTable, RelNode> derived = new HashMap<>();

  TimeFields(Function<StreamSchema, RelNode> derivedStreams) {
    this.derivedStreams = derivedStreams;
  }

  RelNode read(RelNode rel) {
    if (rel instanceof Correlate lateral) {
      outerRows.put(lateral.getCorrelationId(), lateral.getLeft());
    }
    List<RelNode> inputs = rel.getInputs().stream().map(this::read).toList();
    return (inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs))
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall call) {
                return read((RexCall) super.visitCall(call), inputs);
              }
            });
  }

  private RexNode read(RexCall call, List<RelNode> inputs) {
    if (call.getOperator() instanceof SubqueryOperator subquery) {
      return readSubquery(call, subquery.definition(), inputs);
    }
    if (isChoice(call)) {
      return readChoice(call, inputs);
    }
    boolean converts =
        (call.isA(SqlKind.CAST)
                || call.isA(SqlKind.SAFE_CAST)
                || call.getOperator() instanceof UseOperator
                || call.getOperator().equals(BuiltInFunctions.TO_TIMESTAMP))
            && call.operandCount() == 1
            && SqlTypeUtil.isDatetime(call.getType());
    boolean compares =
        call.isA(SqlKind.BINARY_COMPARISON)
            && call.getOperands().stream().anyMatch(side -> isTime(side) || isText(side));
    if (!converts && !compares) {
      return call;
    }
    List<RexNode> operands =
        call.getOperands().stream()
            .map(operand -> asTime(operand, inputs).orElse(operand))
            .toList();
    if (operands.equals(call.getOperands())) {
      return call;
    }
    if (compares) {
      return call.getOperands().stream().anyMatch(side -> isTime(side) || namesInstant(side))
          ? call.clone(call.getType(), inOneType(operands))
          : call;
    }
    return SqlTypeUtil.isTimestamp(call.getType())
            && SqlTypeUtil.isTimestamp(operands.get(0).getType())
        ? operands.get(0)
        : call.clone(call.getType(), operands);
  }

  private RexNode readSubquery(
      RexCall call, SubqueryOperator.Definition subquery, List<RelNode> inputs) {
    List<RexNode> operands = new ArrayList<>(call.getOperands());
    arguments.put(
        subquery.binding(),
        new Arguments(Util.skip(call.getOperands(), subquery.testedCount()), inputs));
    RelNode query = read(subquery.query());
    List<RexNode> columns = new ArrayList<>(REX.identityProjects(query.getRowType()));
    for (int index = 0; index < subquery.testedCount(); index++) {
      RexNode tested = operands.get(index);
      RexNode column = columns.get(index);
      if (isInstant(column)) {
        operands.set(index, asTime(tested, inputs).orElse(tested));
      } else if (isInstant(tested)) {
        columns.set(index, asTime(column, List.of(query)).orElse(column));
      }
    }
    RelNode rows =
        RexUtil.isIdentity(columns, query.getRowType())
            ? query
            : LogicalProject.create(
                query, List.of(), columns, query.getRowType().getFieldNames(), Set.of());
    return REX.makeCall(
        call.getType(), new SubqueryOperator(subquery.with(rows), call.getType()), operands);
  }

  /** A choice between a time field and a DATETIME is one between instants. */
  private RexNode readChoice(RexCall choice, List<RelNode> inputs) {
    boolean ofInstants =
        valuesOf(choice).anyMatch(TimeFields::isInstant)
            && valuesOf(choice)
                .allMatch(value -> isInstant(value) || timesOf(value, "", inputs).isPresent());
    return ofInstants ? asTime(choice, inputs).orElse(choice) : choice;
  }

  /**
   * A time field as a DATETIME, or a choice with an instant in place of each. The choice stays an
   * ANY, since its other values may be no times.
   */
  private Optional<RexNode> asTime(RexNode value, List<RelNode> inputs) {
    if (!(value instanceof RexCall choice && isChoice(choice))) {
      return timesOf(value, "", inputs)
          .map(times -> REX.makeCall(new ReadTimeOperator(times), value));
    }
    List<RexNode> operands = new ArrayList<>(choice.getOperands());
    for (int index = 0; index < operands.size(); index++) {
      if (isValue(choice, index)) {
        RexNode branch = operands.get(index);
        operands.set(
            index, asTime(branch, inputs).map(time -> cast(time, DataType.ANY)).orElse(branch));
      }
    }
    return operands.equals(choice.getOperands())
        ? Optional.empty()
        : Optional.of(choice.clone(choice.getType(), operands));
  }

  /** IF, NULLIF, GREATEST and their like have become a CASE. */
  private static boolean isChoice(RexCall call) {
    return (call.isA(SqlKind.CASE) || call.isA(SqlKind.COALESCE))
        && SluiceTypeFactory.isAny(call.getType());
  }

  private static boolean isValue(RexCall choice, int index) {
    return choice.isA(SqlKind.COALESCE) || !RexUtil.isCasePredicate(choice, index);
  }

  /** What a choice may give, besides NULL. */
  private static Stream<RexNode> valuesOf(RexCall choice) {
    return IntStream.range(0, choice.operandCount())
        .filter(index -> isValue(choice, index))
        .mapToObj(choice.getOperands()::get)
        .filter(value -> !RexUtil.isNullLiteral(value, true));
  }

  private static RexNode cast(RexNode value, DataType type) {
    RexNode typed = ColumnConditions.typed(value);
    return SluiceTypeFactory.toSluice(typed.getType()).equals(type)
        ? typed
        : REX.makeAbstractCast(
            SqlParserPos.ZERO, SluiceTypeFactory.INSTANCE.toCalcite(type), typed, false);
  }

  private static boolean isInstant(RexNode operand) {
    return SqlTypeUtil.isTimestamp(ColumnConditions.typed(operand).getType());
  }

  private static boolean isText(RexNode operand) {
    return SqlTypeUtil.isCharacter(ColumnConditions.typed(operand).getType());
  }

  /**
   * Text with no offset stays text, which compares with a field in the stream's local time. A kept
   * plan therefore holds only for this text.
   */
  private static boolean namesInstant(RexNode operand) {
    if (!isText(operand)) {
      return false;
    }
    RexNode text = Placeholders.pin(ColumnConditions.typed(operand));
    Object value =
        text instanceof RexLiteral literal
            ? literal.getValueAs(String.class)
            : text instanceof RexCall call && call.getOperator() instanceof ConstantOperator given
                ? given.constant().value()
                : null;
    return value instanceof String written && WITH_OFFSET.matcher(written).matches();
  }

  /** The sides of a comparison of an instant with a DATETIME, a DATE or a TIME. */
  private static List<RexNode> inOneType(List<RexNode> sides) {
    boolean ofDay =
        sides.stream()
            .anyMatch(
                side ->
                    ColumnConditions.typed(side).getType().getSqlTypeName() == SqlTypeName.TIME);
    return sides.stream()
        .map(side -> cast(side, ofDay ? DataType.TIME : DataType.DATETIME))
        .toList();
  }

  /** Calcite may have made an ANY of what is compared with one. */
  private static boolean isTime(RexNode operand) {
    return SqlTypeUtil.isDatetime(ColumnConditions.typed(operand).getType());
  }

  /**
   * The rules of the time field that an expression over the inputs is, if it is one.
   *
   * @param path the fields that are read of it, each after a dot
   */
  private Optional<Times> timesOf(RexNode value, String path, List<RelNode> inputs) {
    if (path.isEmpty() && !SluiceTypeFactory.isAny(value.getType())) {
      return Optional.empty();
    }
    if (value instanceof RexInputRef input) {
      return timesOf(input.getIndex(), path, inputs);
    }
    if (value instanceof RexFieldAccess column
        && column.getReferenceExpr() instanceof RexCorrelVariable row) {
      return Optional.ofNullable(outerRows.get(row.id))
          .flatMap(outer -> timesOf(column.getField().getIndex(), path, List.of(outer)));
    }
    if (!(value instanceof RexCall call)) {
      return Optional.empty();
    }
    if (call.getOperator() instanceof ArgumentOperator argument) {
      Arguments outer = requireNonNull(arguments.get(argument.binding()));
      return timesOf(outer.values.get(argument.index()), path, outer.inputs);
    }
    if (call.getOperator() instanceof SubqueryOperator subquery) {
      return subquery.definition().use() == SubqueryOperator.Use.SCALAR
          ? timesOf(0, path, List.of(subquery.definition().query()))
          : Optional.empty();
    }
    if (call.operandCount() == 0) {
      return Optional.empty();
    }
    RexNode first = call.getOperands().get(0);
    if (call.getOperator() instanceof FieldOperator field) {
      return timesOf(first, "." + field.field() + path, inputs);
    }
    if (call.getOperator() instanceof AliasOrFieldOperator) {
      return timesOf(call.getOperands().get(1), path, inputs);
    }
    return isChoice(call)
        ? shared(valuesOf(call).map(operand -> timesOf(operand, path, inputs)))
        : call.isA(SqlKind.CAST) || picks(call.getOperator())
            ? timesOf(first, path, inputs)
            : Optional.empty();
  }

  /** For a column of the inputs, which stand side by side. */
  private Optional<Times> timesOf(int index, String path, List<RelNode> inputs) {
    Planning.check();
    RelNode rel = inputs.get(0);
    int width = rel.getRowType().getFieldCount();
    if (index >= width) {
      return timesOf(index - width, path, Util.skip(inputs));
    }
    if (rel instanceof TableScan scan) {
      return Optional.ofNullable(scan.getTable().unwrap(StreamTable.class))
          .flatMap(
              table ->
                  timesOf(
                      table,
                      index,
                      path,
                      StreamTable.nameOf(rel.getRowType().getFieldNames().get(index))));
    }
    if (rel instanceof Project project) {
      return timesOf(project.getProjects().get(index), path, rel.getInputs());
    }
    if (rel instanceof Aggregate aggregate) {
      if (index < aggregate.getGroupCount()) {
        return timesOf(aggregate.getGroupSet().nth(index), path, rel.getInputs());
      }
      var call = aggregate.getAggCallList().get(index - aggregate.getGroupCount());
      return picks(call.getAggregation())
          ? timesOf(call.getArgList().get(0), path, rel.getInputs())
          : Optional.empty();
    }
    if (rel instanceof Union) {
      return shared(rel.getInputs().stream().map(side -> timesOf(index, path, List.of(side))));
    }
    return rel instanceof Filter
            || rel instanceof Sort
            || rel instanceof Join
            || rel instanceof Correlate
        ? timesOf(index, path, rel.getInputs())
        : Optional.empty();
  }

  private Optional<Times> timesOf(StreamTable table, int index, String path, String column) {
    StreamSchema stream = table.stream();
    if (stream.query() != null) {
      return index < stream.columns().size()
          ? timesOf(
              index,
              path,
              List.of(derived.computeIfAbsent(table, unused -> derivedStreams.apply(stream))))
          : Optional.empty();
    }
    return Optional.ofNullable(stream.time())
        .filter(time -> stream.timeFields().stream().anyMatch((column + path)::equalsIgnoreCase))
        .map(StreamTime::times);
  }

  private static Optional<Times> shared(Stream<Optional<Times>> each) {
    return each.reduce(
            (one, other) ->
                one.map(ReadTimeOperator::new).equals(other.map(ReadTimeOperator::new))
                    ? one
                    : Optional.empty())
        .flatMap(times -> times);
  }

  /** Whether it gives a value that its first operand has had. */
  private static boolean picks(SqlOperator operator) {
    if (operator instanceof OverMarker over) {
      OverMarker.Computation computed = over.computation();
      return computed instanceof OverMarker.Lag
          || computed instanceof OverMarker.Nth
          || (computed instanceof OverMarker.Aggregation running && picks(running.function()))
          || (computed instanceof OverMarker.Framed framed && picks(framed.function()));
    }
    if (operator instanceof MatchOperator match) {
      return !(match.reading() instanceof MatchOperator.Aggregation all) || picks(all.function());
    }
    return operator instanceof AggregateOperator aggregate
        && PICKING.contains(aggregate.function());
  }
}
