package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.sluice.core.eventpattern.EventPatternSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.union.UnionSpec;
import io.sluice.planner.codegen.CalcCompiler;
import io.sluice.planner.codegen.ExpressionText;
import io.sluice.planner.codegen.Fallibility;
import io.sluice.planner.function.EventPatternDefinition;
import io.sluice.planner.function.TagOperator;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.MatchProgram;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Plans a {@code pattern [...]}. Each stream computes what its filters ask of an event alone, and a
 * union brings those rows to the pattern's operator. The tags are a projection of what that gives.
 */
final class EventPatternTranslator {
  private final RexCall clause;
  private final EventPatternDefinition definition;
  private final EventPatternDefinition.Shape shape;
  private final List<RexNode> selected;
  private final PatternFilters filters;
  private final List<Relation> streams = new ArrayList<>();

  /** The columns of the cross join, each as an expression over its own stream's source. */
  private final List<RexNode> joined = new ArrayList<>();

  /** For each column of the operator's input, its expression in the streams that have one. */
  private final List<Map<Integer, RexNode>> columns = new ArrayList<>();

  private final List<List<Integer>> kept = new ArrayList<>();

  /** Expressions over columns that hold some values of tags. */
  private final class TagValues {
    final List<EventPatternSpec.TagValue> values = new ArrayList<>();
    final List<Field> fields = new ArrayList<>();

    /** A column with no marker is of the event that the filter tests. */
    List<RexNode> read(List<RexNode> expressions, int filter) {
      return Expressions.replace(
          expressions,
          part -> {
            if (part instanceof RexCall call && call.getOperator() instanceof TagOperator tag) {
              return add(keep(tag.filter(), PatternFilters.valueOf(call), tag.isRepeated()), part);
            }
            return part instanceof RexInputRef
                ? add(
                    new EventPatternSpec.TagValue(
                        EventPatternSpec.TagValue.TESTED, column(filter, part), false),
                    part)
                : null;
          });
    }

    private RexNode add(EventPatternSpec.TagValue value, RexNode typed) {
      DataType type = SluiceTypeFactory.toSluice(typed.getType());
      if (!values.contains(value)) {
        values.add(value);
        fields.add(
            new Field(
                value.filter() == EventPatternSpec.TagValue.TESTED ? "tested" : nameOf(value),
                type));
      }
      return Expressions.input(values.indexOf(value), type);
    }

    EventPatternSpec.TagFormula formula(List<RexNode> conditions, List<RexNode> outputs) {
      return new EventPatternSpec.TagFormula(
          List.copyOf(values),
          List.copyOf(fields),
          new MatchProgram(CalcCompiler.compile(List.copyOf(fields), conditions, outputs)),
          outputs.stream()
              .map(key -> new Field("key", SluiceTypeFactory.toSluice(key.getType())))
              .toList());
    }
  }

  EventPatternTranslator(
      RelNode from,
      RexCall clause,
      List<RexNode> selected,
      BiFunction<RelNode, Demand, Relation> inputs) {
    this.clause = clause;
    this.selected = selected;
    definition = (EventPatternDefinition) clause.getOperator();
    shape = definition.shape();
    if (OverTranslator.anyIn(clause.getOperands())) {
      throw SqlText.unsupported(
          definition.position(),
          "OVER and LAG cannot stand in a pattern; select them in a derived stream");
    }
    filters = new PatternFilters(shape, clause.getOperands().subList(0, shape.names().size()));
    shape.names().forEach(unused -> kept.add(new ArrayList<>()));
    Deque<RelNode> leaves = new ArrayDeque<>();
    RelNode left = from;
    for (int joins = Collections.max(shape.streams()); joins > 0; joins--) {
      leaves.push(left.getInput(1));
      left = left.getInput(0);
    }
    leaves.push(left);
    ImmutableBitSet read = Expressions.inputsOf(Expressions.concat(List.of(clause), selected));
    for (RelNode leaf : leaves) {
      Relation rows =
          WindowTranslator.close(
              inputs.apply(
                  leaf,
                  Demand.inside(
                      Expressions.after(read, joined.size()).intersect(Translator.all(leaf)))));
      rows.source().traits().refuseChanging(definition.position(), "a pattern");
      streams.add(rows);
      joined.addAll(rows.columns());
    }
  }

  Relation plan() {
    List<Integer> partition = new ArrayList<>();
    for (Map<Integer, RexNode> key : filters.partition) {
      partition.add(column(Map.copyOf(Maps.transformValues(key, this::resolve))));
    }
    List<EventPatternSpec.EventFilter> planned =
        IntStream.range(0, kept.size()).mapToObj(this::filter).toList();
    SortedMap<Integer, EventPatternSpec.TagFormula> distinctKeys = distinctKeys();
    TagValues results = new TagValues();
    List<RexNode> output = results.read(selected, 0);
    RowSource.Planned events = events();
    EventPatternSpec operator =
        new EventPatternSpec(
            events.fields(),
            List.copyOf(partition),
            shape.pattern(),
            planned,
            distinctKeys,
            List.copyOf(results.values),
            List.copyOf(results.fields));
    return Relation.of(
        new RowSource.Planned(
            events.feeding(operator),
            operator.outputFields(),
            Map.of(),
            events.traits().resultsOf(null)),
        output);
  }

  /** Its kept columns are a view of the list to which later filters and the result still add. */
  private EventPatternSpec.EventFilter filter(int filter) {
    PatternFilters.Split split = filters.splits.get(filter);
    List<Integer> keys = new ArrayList<>();
    List<EventPatternSpec.TagValue> wanted = new ArrayList<>();
    for (PatternFilters.Equality equality : split.equalities()) {
      keys.add(column(filter, guarded(filter, equality.own())));
      wanted.add(keep(equality.tag(), guarded(equality.tag(), equality.tagged()), false));
    }
    TagValues read = new TagValues();
    return new EventPatternSpec.EventFilter(
        shape.names().get(filter),
        column(filter, passes(filter)),
        List.copyOf(keys),
        List.copyOf(wanted),
        split.rest().isEmpty() ? null : read.formula(read.read(split.rest(), filter), List.of()),
        Collections.unmodifiableList(kept.get(filter)));
  }

  private SortedMap<Integer, EventPatternSpec.TagFormula> distinctKeys() {
    Map<Integer, List<RexNode>> keys = new TreeMap<>();
    for (int key = 0; key < shape.keyOwners().size(); key++) {
      keys.computeIfAbsent(shape.keyOwners().get(key), unused -> new ArrayList<>())
          .add(clause.getOperands().get(kept.size() + key));
    }
    SortedMap<Integer, EventPatternSpec.TagFormula> formulas = new TreeMap<>();
    keys.forEach(
        (owner, expressions) -> {
          TagValues read = new TagValues();
          formulas.put(owner, read.formula(List.of(), read.read(expressions, 0)));
        });
    return formulas;
  }

  private RexNode passes(int filter) {
    return connect(SqlStdOperatorTable.AND, filters.splits.get(filter).own());
  }

  private static RexNode connect(SqlOperator operator, List<RexNode> conditions) {
    return conditions.size() > 1
        ? Expressions.REX.makeCall(operator, conditions)
        : conditions.stream().findFirst().orElse(Expressions.REX.makeLiteral(true));
  }

  /** A value that can fail is computed only for the events that the filter may take. */
  private RexNode guarded(int filter, RexNode value) {
    return Fallibility.cannotFail(value) ? value : Expressions.onlyIf(passes(filter), value);
  }

  private RowSource.Planned events() {
    List<RowSource.Planned> branches =
        IntStream.range(0, streams.size()).mapToObj(this::branch).toList();
    if (branches.size() == 1) {
      return branches.get(0);
    }
    List<Field> fields = new ArrayList<>();
    for (Map<Integer, RexNode> column : columns) {
      fields.add(branches.get(Collections.min(column.keySet())).fields().get(fields.size()));
    }
    return new RowSource.Planned(
        new PlanNode.Step(
            new UnionSpec(branches.size()),
            branches.stream().map(RowSource.Planned::node).toList()),
        List.copyOf(fields),
        Map.of(),
        branches.stream().map(RowSource::traits).reduce(Traits::union).orElseThrow());
  }

  /** With no key, the first event of any kind starts the pattern, and so none is left out. */
  private RowSource.Planned branch(int stream) {
    List<RexNode> wanted =
        IntStream.range(0, kept.size())
            .filter(filter -> shape.streams().get(filter) == stream)
            .mapToObj(filter -> resolve(passes(filter)))
            .toList();
    Relation rows = streams.get(stream);
    if (!filters.partition.isEmpty() && wanted.stream().noneMatch(RexNode::isAlwaysTrue)) {
      rows = rows.where(List.of(connect(SqlStdOperatorTable.OR, wanted)));
    }
    return rows.compute(
        columns.stream()
            .map(
                column ->
                    column.containsKey(stream)
                        ? column.get(stream)
                        : Expressions.REX.makeNullLiteral(
                            column.values().iterator().next().getType()))
            .toList());
  }

  private EventPatternSpec.TagValue keep(int filter, RexNode value, boolean repeated) {
    int column = column(filter, value);
    List<Integer> ofFilter = kept.get(filter);
    if (!ofFilter.contains(column)) {
      ofFilter.add(column);
    }
    return new EventPatternSpec.TagValue(filter, ofFilter.indexOf(column), repeated);
  }

  private String nameOf(EventPatternSpec.TagValue value) {
    int stream = shape.streams().get(value.filter());
    RexNode read =
        requireNonNull(columns.get(kept.get(value.filter()).get(value.column())).get(stream));
    return "("
        + shape.names().get(value.filter())
        + ")."
        + new ExpressionText(streams.get(stream).source().fields()).of(read);
  }

  private int column(int filter, RexNode value) {
    return column(Map.of(shape.streams().get(filter), resolve(value)));
  }

  private int column(Map<Integer, RexNode> expressions) {
    if (!columns.contains(expressions)) {
      columns.add(expressions);
    }
    return columns.indexOf(expressions);
  }

  private RexNode resolve(RexNode value) {
    return Expressions.resolve(List.of(value), joined).get(0);
  }
}
