package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.convert.Names;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.ColumnConditions;
import io.sluice.planner.codegen.ConstantEvaluator;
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
import java.util.stream.Collectors;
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
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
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
 * Has a stream's time fields, where they are no DATETIME, read by its zone, unit and format,
 * wherever a query makes a point in time of one. The fields themselves stay as they were sent.
 */
public final class TimeFields {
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
  private final Table<RelNode, Integer, Map<String, Times>> known = HashBasedTable.create();

  TimeFields(Function<StreamSchema, RelNode> derivedStreams) {
    this.derivedStreams = derivedStreams;
  }

  /** For each column of a query's result, the rules of the time fields in it by their paths. */
  public static List<Map<String, Times>> inResult(
      RelNode root, Function<StreamSchema, RelNode> derivedStreams) {
    TimeFields fields = new TimeFields(derivedStreams);
    return REX.identityProjects(root.getRowType()).stream()
        .map(column -> fields.timesIn(column, List.of(root)))
        .toList();
  }

  RelNode read(RelNode rel) {
    if (rel instanceof Correlate lateral) {
      outerRows.put(lateral.getCorrelationId(), lateral.getLeft());
    }
    List<RelNode> inputs = rel.getInputs().stream().map(this::read).toList();
    return RelExpressions.rewrite(
        inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs),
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
    if (call.getOperator().equals(BuiltInFunctions.TO_TIMESTAMP) && call.operandCount() == 2) {
      List<RexNode> zoned = new ArrayList<>(call.getOperands());
      timesOf(zoned.get(0), inputs)
          .ifPresent(times -> zoned.add(REX.makeLiteral(times.zone().getId())));
      return call.clone(call.getType(), zoned);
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
                .allMatch(value -> isInstant(value) || timesOf(value, inputs).isPresent());
    return ofInstants ? asTime(choice, inputs).orElse(choice) : choice;
  }

  /**
   * A time field as a DATETIME, or a choice with an instant in place of each. The choice stays an
   * ANY, since its other values may be no times.
   */
  private Optional<RexNode> asTime(RexNode value, List<RelNode> inputs) {
    if (!(value instanceof RexCall choice && isChoice(choice))) {
      // A cast reads milliseconds itself, and lets statistics rule rows out.
      return timesOf(value, inputs)
          .filter(
              times ->
                  !SqlTypeUtil.isIntType(value.getType())
                      || times.infersUnit()
                      || times.toNumber(1) != 1)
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

  /** The rules of the time field that an expression over the inputs is, if it is one. */
  private Optional<Times> timesOf(RexNode value, List<RelNode> inputs) {
    return Optional.ofNullable(timesIn(value, inputs).get(""));
  }

  /**
   * The rules of the time fields in an expression over the inputs, by their paths. A path has a dot
   * before each folded name, and is empty for the value itself.
   */
  private Map<String, Times> timesIn(RexNode value, List<RelNode> inputs) {
    if (!mayHoldTimeField(value.getType())) {
      return Map.of();
    }
    if (value instanceof RexInputRef input) {
      return timesIn(input.getIndex(), inputs);
    }
    if (value instanceof RexFieldAccess member) {
      RelDataTypeField field = member.getField();
      if (!(member.getReferenceExpr() instanceof RexCorrelVariable row)) {
        return within(timesIn(member.getReferenceExpr(), inputs), field.getName());
      }
      RelNode outer = outerRows.get(row.id);
      return outer == null ? Map.of() : timesIn(field.getIndex(), List.of(outer));
    }
    if (!(value instanceof RexCall call)) {
      return Map.of();
    }
    if (call.getOperator() instanceof ArgumentOperator argument) {
      Arguments outer = requireNonNull(arguments.get(argument.binding()));
      return timesIn(outer.values.get(argument.index()), outer.inputs);
    }
    if (call.getOperator() instanceof SubqueryOperator subquery) {
      return subquery.definition().use() == SubqueryOperator.Use.SCALAR
          ? timesIn(0, List.of(subquery.definition().query()))
          : Map.of();
    }
    if (call.operandCount() == 0) {
      return Map.of();
    }
    RexNode first = call.getOperands().get(0);
    if (call.getOperator() instanceof FieldOperator field) {
      return within(timesIn(first, inputs), field.field());
    }
    if (call.getOperator() instanceof AliasOrFieldOperator) {
      return timesIn(call.getOperands().get(1), inputs);
    }
    if (call.isA(SqlKind.CASE) || call.isA(SqlKind.COALESCE)) {
      // A number that stands in for a typed time field is in its unit.
      boolean numbers = SqlTypeUtil.isNumeric(call.getType());
      return shared(
          valuesOf(call)
              .filter(operand -> !numbers || !ConstantEvaluator.isConstant(operand))
              .map(operand -> timesIn(operand, inputs)));
    }
    return call.isA(SqlKind.CAST)
            || call.getOperator() instanceof UseOperator
            || picks(call.getOperator())
        ? timesIn(first, inputs)
        : Map.of();
  }

  /** For a column of the inputs, which stand side by side. */
  private Map<String, Times> timesIn(int index, List<RelNode> inputs) {
    Planning.check();
    RelNode rel = inputs.get(0);
    int width = rel.getRowType().getFieldCount();
    if (index >= width) {
      return timesIn(index - width, Util.skip(inputs));
    }
    // Each level of subqueries may read a column twice.
    Map<String, Times> found = known.get(rel, index);
    if (found == null) {
      found = timesIn(index, rel);
      known.put(rel, index, found);
    }
    return found;
  }

  private Map<String, Times> timesIn(int index, RelNode rel) {
    if (rel instanceof TableScan scan) {
      StreamTable table = scan.getTable().unwrap(StreamTable.class);
      return table == null
          ? Map.of()
          : timesIn(table, index, StreamTable.nameOf(rel.getRowType().getFieldNames().get(index)));
    }
    if (rel instanceof Project project) {
      return timesIn(project.getProjects().get(index), rel.getInputs());
    }
    if (rel instanceof Aggregate aggregate) {
      if (index < aggregate.getGroupCount()) {
        return timesIn(aggregate.getGroupSet().nth(index), rel.getInputs());
      }
      var call = aggregate.getAggCallList().get(index - aggregate.getGroupCount());
      return picks(call.getAggregation())
          ? timesIn(call.getArgList().get(0), rel.getInputs())
          : Map.of();
    }
    if (rel instanceof Union) {
      return shared(rel.getInputs().stream().map(side -> timesIn(index, List.of(side))));
    }
    return rel instanceof Filter
            || rel instanceof Sort
            || rel instanceof Join
            || rel instanceof Correlate
        ? timesIn(index, rel.getInputs())
        : Map.of();
  }

  private Map<String, Times> timesIn(StreamTable table, int index, String column) {
    StreamSchema stream = table.stream();
    if (stream.view() != null) {
      List<Map<String, Times>> fields = stream.view().time().fields();
      return index < fields.size() ? fields.get(index) : Map.of();
    }
    Map<String, Times> own = new HashMap<>();
    stream
        .timeFields()
        .forEach(field -> own.put("." + Names.fold(field), requireNonNull(stream.time()).times()));
    Map<String, Times> found = within(own, column);
    return found.isEmpty() && stream.query() != null && index < stream.columns().size()
        ? timesIn(
            index, List.of(derived.computeIfAbsent(table, unused -> derivedStreams.apply(stream))))
        : found;
  }

  /** Text of a limited length may be only a part of one. */
  private static boolean mayHoldTimeField(RelDataType type) {
    return SluiceTypeFactory.isAny(type)
        || type.isStruct()
        || SqlTypeUtil.isNumeric(type)
        || (SqlTypeUtil.isCharacter(type)
            && type.getPrecision() == RelDataType.PRECISION_NOT_SPECIFIED);
  }

  /** Those in one member of the value. */
  private static Map<String, Times> within(Map<String, Times> fields, String member) {
    String step = "." + Names.fold(member);
    return fields.entrySet().stream()
        .filter(field -> (field.getKey() + ".").startsWith(step + "."))
        .collect(
            Collectors.toMap(
                field -> field.getKey().substring(step.length()), Map.Entry::getValue));
  }

  /** Those that all have, and read alike. */
  private static Map<String, Times> shared(Stream<Map<String, Times>> each) {
    return each.reduce((one, other) -> Map.copyOf(Maps.difference(one, other).entriesInCommon()))
        .orElse(Map.of());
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
