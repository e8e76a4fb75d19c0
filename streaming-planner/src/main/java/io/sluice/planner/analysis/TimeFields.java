package io.sluice.planner.analysis;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.codegen.ColumnConditions;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.AliasOrFieldOperator;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.MatchOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.function.ReadTimeOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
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

  private final Function<StreamSchema, RelNode> derivedStreams;
  private final Map<StreamTable, RelNode> derived = new HashMap<>();

  TimeFields(Function<StreamSchema, RelNode> derivedStreams) {
    this.derivedStreams = derivedStreams;
  }

  RelNode read(RelNode rel) {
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
    boolean converts =
        (call.isA(SqlKind.CAST)
                || call.isA(SqlKind.SAFE_CAST)
                || call.getOperator() instanceof UseOperator)
            && call.operandCount() == 1
            && SqlTypeUtil.isDatetime(call.getType());
    boolean compares =
        call.isA(SqlKind.BINARY_COMPARISON)
            && call.getOperands().stream().anyMatch(TimeFields::isTime);
    if (!converts && !compares) {
      return call;
    }
    List<RexNode> operands =
        call.getOperands().stream()
            .map(
                operand ->
                    timesOf(operand, "", inputs)
                        .map(times -> REX.makeCall(new ReadTimeOperator(times), operand))
                        .orElse(operand))
            .toList();
    if (operands.equals(call.getOperands())) {
      return call;
    }
    if (compares) {
      return call.clone(call.getType(), inOneType(operands));
    }
    return SqlTypeUtil.isTimestamp(call.getType())
        ? operands.get(0)
        : call.clone(call.getType(), operands);
  }

  /** The sides of a comparison of an instant with a DATETIME, a DATE or a TIME. */
  private static List<RexNode> inOneType(List<RexNode> sides) {
    List<RexNode> typed = sides.stream().map(ColumnConditions::typed).toList();
    boolean ofDay =
        typed.stream().anyMatch(side -> side.getType().getSqlTypeName() == SqlTypeName.TIME);
    DataType common = ofDay ? DataType.TIME : DataType.DATETIME;
    return typed.stream()
        .map(
            side ->
                SluiceTypeFactory.toSluice(side.getType()).equals(common)
                    ? side
                    : REX.makeAbstractCast(
                        SqlParserPos.ZERO,
                        SluiceTypeFactory.INSTANCE.toCalcite(common),
                        side,
                        false))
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
    if (!(value instanceof RexCall call) || call.operandCount() == 0) {
      return Optional.empty();
    }
    RexNode first = call.getOperands().get(0);
    if (call.getOperator() instanceof FieldOperator field) {
      return timesOf(first, "." + field.field() + path, inputs);
    }
    if (call.getOperator() instanceof AliasOrFieldOperator) {
      return timesOf(call.getOperands().get(1), path, inputs);
    }
    return call.isA(SqlKind.COALESCE)
        ? shared(call.getOperands().stream().map(operand -> timesOf(operand, path, inputs)))
        : picks(call.getOperator()) ? timesOf(first, path, inputs) : Optional.empty();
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
        .orElseThrow();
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
