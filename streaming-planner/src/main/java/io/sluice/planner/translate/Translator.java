package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Casts;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.ChangeSelectionSpec;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.result.EmitEverySpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.analysis.Algebra;
import io.sluice.planner.analysis.StreamTable;
import io.sluice.planner.analysis.TimeFields;
import io.sluice.planner.catalog.ResultTime;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.ChangesOperator;
import io.sluice.planner.function.EventPatternDefinition;
import io.sluice.planner.function.OutputOperator;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.ChangesAsRowsSpec;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Walks a query's relational algebra from its streams upwards, choosing operators as it goes. */
public final class Translator {
  /** What holds for the whole of a query; it is {@code kept} if its reader keeps the result. */
  record Options(ChangeSelectionSpec changes, boolean kept, long stateTtl) {}

  private final Options options;
  private final ReaderShaping reader;
  private final Function<StreamSchema, Algebra> derivedStreams;

  private Translator(
      long stateTtl, ReaderShaping reader, Function<StreamSchema, Algebra> derivedStreams) {
    this.options = new Options(reader.changes(), reader.keepsResult(), stateTtl);
    this.reader = reader;
    this.derivedStreams = derivedStreams;
  }

  /**
   * The plan of a whole query.
   *
   * @param names those of its columns
   * @param derivedStreams gives the algebra of a derived stream's query
   */
  public static Plan plan(
      Algebra query,
      ChangeSelectionSpec changes,
      boolean kept,
      List<String> names,
      List<StreamSchema> streams,
      Function<StreamSchema, Algebra> derivedStreams) {
    RowSource.Planned rows =
        whole(query, changes, kept, query.stateTtl().orElse(StateTtl.FOREVER), derivedStreams);
    TemporalJoinTranslator.refuseUnjoined(rows.node());
    ClockTranslator.refuseOrderAbove(rows.node());
    List<Field> columns = new ArrayList<>();
    rows.fields().forEach(field -> columns.add(new Field(names.get(columns.size()), field.type())));

    Plan plan =
        new Plan(
                List.copyOf(columns),
                rows.node(),
                streams,
                changes == ChangeSelectionSpec.IRSTREAM && rows.traits().changing())
            .withTime(
                new ResultTime(
                    rows.times(),
                    rows.traits().time().zone(),
                    kept
                        ? TimeFields.inResult(
                            query.root(), stream -> derivedStreams.apply(stream).root())
                        : List.of()));
    if (plan.has(EmitEverySpec.class)
        && !plan.has(GroupAggregateSpec.class)
        && plan.root()
            .drivingScans()
            .anyMatch(scan -> scan.stream().kind() == StreamSchema.Kind.VIEW)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "EMIT_EVERY gives the latest row of each group, and the rows of a table or a"
              + " materialized view have no groups; add GROUP BY its key, or poll it with a plain"
              + " SELECT");
    }
    plan.viewReadInTime()
        .ifPresent(
            view -> {
              throw new SluiceException(
                  ErrorCode.UNSUPPORTED_QUERY,
                  "The rows of the materialized view "
                      + view.name()
                      + " enter and leave, so they cannot be joined to a window or put in order of"
                      + " time; cut a window from its time column first, read its stream instead,"
                      + " or join it to a stream with no window");
            });
    return plan;
  }

  private static RowSource.Planned whole(
      Algebra query,
      ChangeSelectionSpec changes,
      boolean kept,
      long stateTtl,
      Function<StreamSchema, Algebra> derivedStreams) {
    Translator translator =
        new Translator(stateTtl, new ReaderShaping(query, changes, kept), derivedStreams);
    if (query.output().isPresent()) {
      return new OutputTranslator(query, changes).plan(translator::translate);
    }
    Demand demand =
        new Demand(
            all(query.root()),
            Map.of(),
            query.aggregatesOutermost() ? Demand.Place.OUTERMOST_SELECT : Demand.Place.TOP);
    return translator.reader.apply(translator.translate(query.root(), demand));
  }

  private Relation translate(RelNode rel, Demand demand) {
    if (rel instanceof TableScan scan) {
      return scan(scan.getTable().unwrapOrThrow(StreamTable.class), demand);
    }
    if (rel instanceof Values values) {
      return values(values.getRowType(), values.getTuples());
    }
    if (rel instanceof Project project) {
      return select(project.getInput(), project.getProjects(), demand);
    }
    if (rel instanceof Filter || FromTranslator.isJoin(rel)) {
      return select(rel, Expressions.REX.identityProjects(rel.getRowType()), demand);
    }
    if (rel instanceof Aggregate aggregate) {
      // A DISTINCT above the outermost SELECT's aggregate needs that one's true removals.
      Relation input =
          translate(
              aggregate.getInput(),
              Demand.inside(ImmutableBitSet.of(RelOptUtil.getAllFields(aggregate))));
      return AggregateTranslator.translate(aggregate, input, demand, options);
    }
    if (rel instanceof Sort sort) {
      return limit(sort, demand);
    }
    if (rel instanceof Union union && union.all) {
      return UnionTranslator.translate(union, demand, this::translate);
    }
    return unnest(rel, demand)
        .orElseThrow(() -> new SluiceException(ErrorCode.UNSUPPORTED_QUERY, refusal(rel)));
  }

  private Relation scan(StreamTable table, Demand demand) {
    if (table.stream().query() == null) {
      TableColumns columns = TableColumns.of(table);
      return Relation.of(
          new RowSource.Unread(table.stream(), columns.scanned()), columns.expressions());
    }
    Algebra query = derivedStreams.apply(table.stream());
    Translator inner =
        new Translator(query.stateTtl().orElse(options.stateTtl), reader, derivedStreams);
    ImmutableBitSet needed =
        DerivedTimeTranslator.needed(table.stream(), demand.needed().intersect(all(query.root())));
    Relation rows =
        DerivedTimeTranslator.apply(
            table.stream(), inner.translate(query.root(), Demand.inside(needed)), needed, false);
    return table.hasRowtime()
        ? rows.select(Expressions.concat(rows.columns(), List.of(Expressions.ROWTIME)))
        : rows;
  }

  static Relation values(RelDataType rowType, List<? extends List<RexLiteral>> tuples) {
    List<Field> fields = SluiceTypeFactory.fields(rowType);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (List<RexLiteral> tuple : tuples) {
      List<@Nullable Object> row = new ArrayList<>();
      for (RexLiteral literal : tuple) {
        Constant value = ConstantEvaluator.evaluate(literal);
        row.add(Casts.cast(value.value(), value.type(), fields.get(row.size()).type()));
      }
      rows.add(row);
    }
    return Relation.of(
        new RowSource.Planned(
            new PlanNode.Values(fields, rows), fields, Map.of(), Traits.CONSTANT));
  }

  /** A projection, together with the filter below it if there is one. */
  private Relation select(RelNode input, List<? extends RexNode> projects, Demand demand) {
    RelNode below = Qualify.asWhere(input);
    List<RexNode> needed = Expressions.onlyNeeded(projects, demand.needed());
    List<RexNode> conditions =
        below instanceof Filter filter ? RowTranslator.conjuncts(filter.getCondition()) : List.of();
    if (conditions.size() == 1
        && conditions.get(0) instanceof RexCall call
        && call.getOperator() instanceof ChangesOperator marker) {
      return changes(below.getInput(0), marker);
    }
    if (conditions.size() == 1
        && conditions.get(0) instanceof RexCall call
        && call.getOperator() instanceof OutputOperator marker) {
      return OutputTranslator.inner(
          below.getInput(0),
          marker,
          options.stateTtl,
          inner ->
              whole(inner, ChangeSelectionSpec.ISTREAM, false, options.stateTtl, derivedStreams));
    }
    if (conditions.size() == 1
        && conditions.get(0) instanceof RexCall call
        && call.getOperator() instanceof EventPatternDefinition) {
      return new EventPatternTranslator(below.getInput(0), call, needed, this::translate).plan();
    }
    if (MatchTranslator.isMatch(conditions)) {
      return MatchTranslator.translate(
          read -> translate(below.getInput(0), read), conditions.get(0), needed, options.stateTtl);
    }
    RelNode from = below instanceof Filter filter ? filter.getInput() : below;
    if (!FromTranslator.isJoin(from)) {
      return RowTranslator.select(
          translate(from, demand.through(needed).filteredBy(conditions)),
          conditions,
          needed,
          demand,
          options.stateTtl,
          subqueries());
    }
    // eKuiper's analytic functions see the rows before any condition does.
    boolean analytic =
        !RowTranslator.analyticCalls(Expressions.concat(conditions, needed)).isEmpty();
    List<RexNode> plain =
        conditions.stream()
            .takeWhile(condition -> !analytic && FromTranslator.isPlain(condition))
            .toList();
    List<RexNode> early = SubqueryTranslator.testedBefore(plain);
    List<RexNode> late = new ArrayList<>(conditions);
    early.forEach(late::remove);
    RexCall window = FromTranslator.cutting(late);
    Relation rows =
        new FromTranslator(this::translate, options.stateTtl)
            .translate(from, early, Expressions.inputsOf(Expressions.concat(late, needed)), window);
    return RowTranslator.select(rows, late, needed, demand, options.stateTtl, subqueries());
  }

  /** What a subquery reads is never forgotten, as only its data window says when rows go. */
  private SubqueryTranslator subqueries() {
    return new SubqueryTranslator(
        (rel, demand) ->
            new Translator(StateTtl.FOREVER, reader, derivedStreams).translate(rel, demand));
  }

  /** The rows of an inner IRSTREAM, as its own reader would get them. */
  private Relation changes(RelNode rel, ChangesOperator marker) {
    Algebra query =
        new Algebra(
            rel,
            Optional.empty(),
            Optional.empty(),
            Optional.empty(),
            marker.aggregates(),
            marker.distinctUpdates());
    RowSource.Planned rows =
        whole(query, ChangeSelectionSpec.IRSTREAM, false, options.stateTtl, derivedStreams);
    List<Field> fields = new ArrayList<>(rows.fields());
    fields.add(0, ChangeSelectionSpec.OPERATION);
    return Relation.of(
        new RowSource.Planned(
            rows.through(ChangeSelectionSpec.IRSTREAM).feeding(new ChangesAsRowsSpec()),
            fields,
            Map.of(),
            rows.traits().resultsOf(null)));
  }

  private Relation limit(Sort sort, Demand demand) {
    List<RelFieldCollation> order = sort.getCollation().getFieldCollations();
    ImmutableBitSet needed =
        demand.needed().union(ImmutableBitSet.of(RelCollations.ordinals(order)));
    Optional<RelNode> ofEachWindow = SortTranslator.ofEachWindow(sort);
    Relation input =
        WindowTranslator.close(
            translate(
                ofEachWindow.orElse(sort.getInput()),
                new Demand(needed, Map.of(), demand.place())));
    input = input.select(Expressions.onlyNeeded(input.columns(), needed));
    if (!order.isEmpty()) {
      input = SortTranslator.sort(input, order, ofEachWindow.isPresent());
    }
    if (sort.fetch == null && sort.offset == null) {
      return input;
    }
    long count = count(sort.fetch, Long.MAX_VALUE);
    if (count == 0) {
      return RowTranslator.emptied(input);
    }
    boolean inside = demand.place() == Demand.Place.INSIDE;
    if (inside) {
      input.source().traits().refuseChanging(SqlParserPos.ZERO, "A LIMIT inside a query");
    }
    return Relation.of(
        (inside ? input.compute(input.columns()) : reader.apply(input))
            .through(new LimitSpec(count(sort.offset, 0), count)));
  }

  static long count(@Nullable RexNode literal, long otherwise) {
    if (literal == null) {
      return otherwise;
    }
    BigDecimal count = requireNonNull(((RexLiteral) literal).getValueAs(BigDecimal.class));
    return count.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
  }

  private Optional<Relation> unnest(RelNode rel, Demand demand) {
    if (rel instanceof Uncollect) {
      RelDataType noColumns = SluiceTypeFactory.INSTANCE.rowType(List.of());
      return UnnestTranslator.of(rel, JoinRelType.INNER)
          .map(unnest -> unnest.apply(values(noColumns, List.of(List.of())), ImmutableBitSet.of()));
    }
    JoinRelType type = rel instanceof Correlate correlate ? correlate.getJoinType() : null;
    if (rel instanceof Join join && join.getCondition().isAlwaysTrue()) {
      type = join.getJoinType();
    }
    if (type == null) {
      return Optional.empty();
    }
    RelNode left = rel.getInput(0);
    return UnnestTranslator.of(rel.getInput(1), type)
        .map(
            unnest ->
                unnest.apply(
                    translate(
                        left,
                        Demand.inside(
                            demand.needed().intersect(all(left)).union(unnest.columnsRead()))),
                    demand.needed()));
  }

  static ImmutableBitSet all(RelNode rel) {
    return ImmutableBitSet.range(rel.getRowType().getFieldCount());
  }

  private static String refusal(RelNode rel) {
    if (rel instanceof Union) {
      return "UNION would have to remember every row; write UNION ALL, with SELECT DISTINCT around"
          + " it if that is meant";
    }
    if (rel instanceof SetOp set) {
      return set.kind
          + " cannot run on a stream, since a row may come on the other side at any later time";
    }
    return rel instanceof Join || rel instanceof Correlate
        ? "Only UNNEST can read the columns of what stands before it in FROM, and it is joined with"
            + " no condition but ON TRUE"
        : rel.getRelTypeName().replace("Logical", "") + " is not supported in a continuous query";
  }
}
