package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.operator.LimitSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.analysis.StreamTable;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.Casts;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Walks a query's relational algebra from its streams upwards, choosing operators as it goes. */
public final class Translator {
  /** How much an expression may grow by taking in the expressions below it. */
  private static final int MOST_NODES_INLINED = 1000;

  private final Function<StreamSchema, RelNode> derivedStreams;

  /** The function gives the algebra of a derived stream's query. */
  public Translator(Function<StreamSchema, RelNode> derivedStreams) {
    this.derivedStreams = derivedStreams;
  }

  /** The plan of a whole query, whose columns are to have the given names. */
  public Plan plan(RelNode query, List<Field> columns, List<StreamSchema> streams) {
    Relation result = WindowTranslator.close(translate(query, all(query)));
    Source.Planned rows = result.compute(result.columns());
    List<Field> named =
        IntStream.range(0, columns.size())
            .mapToObj(i -> new Field(columns.get(i).name(), rows.fields().get(i).type()))
            .toList();
    return new Plan(named, rows.node(), streams);
  }

  /** Columns that are not {@code needed} may come back as NULL, so that nothing reads for them. */
  private Relation translate(RelNode rel, ImmutableBitSet needed) {
    if (rel instanceof TableScan scan) {
      return scan(scan.getTable().unwrapOrThrow(StreamTable.class), needed);
    }
    if (rel instanceof Values values) {
      return values(values);
    }
    if (rel instanceof Project project) {
      return project(project, needed);
    }
    if (rel instanceof Filter filter) {
      return filter(filter, needed);
    }
    if (rel instanceof Aggregate aggregate) {
      return AggregateTranslator.translate(
          aggregate,
          translate(aggregate.getInput(), ImmutableBitSet.of(RelOptUtil.getAllFields(aggregate))));
    }
    if (rel instanceof Sort sort) {
      return limit(sort, needed);
    }
    throw new SluiceException(ErrorCode.UNSUPPORTED_QUERY, refusal(rel));
  }

  private Relation scan(StreamTable table, ImmutableBitSet needed) {
    Relation rows;
    if (table.stream().query() == null) {
      rows = Relation.of(new Source.Unread(table.stream(), table.columns()));
    } else {
      RelNode query = derivedStreams.apply(table.stream());
      rows = WindowTranslator.close(translate(query, needed.intersect(all(query))));
    }
    return table.hasRowtime()
        ? rows.select(Expressions.concat(rows.columns(), List.of(Expressions.ROWTIME)))
        : rows;
  }

  private static Relation values(Values values) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (List<RexLiteral> tuple : values.getTuples()) {
      List<@Nullable Object> row = new ArrayList<>();
      for (RexLiteral literal : tuple) {
        Constant value = ConstantEvaluator.evaluate(literal);
        DataType type =
            SluiceTypeFactory.toSluice(
                values.getRowType().getFieldList().get(row.size()).getType());
        row.add(Casts.cast(value.value(), value.type(), type));
      }
      rows.add(row);
    }
    List<Field> fields = SluiceTypeFactory.fields(values.getRowType());
    return Relation.of(
        new Source.Planned(new PlanNode.Values(fields, rows), fields, Map.of(), Traits.CONSTANT));
  }

  private Relation project(Project project, ImmutableBitSet needed) {
    List<RexNode> expressions = new ArrayList<>();
    for (RexNode expression : project.getProjects()) {
      boolean kept = needed.get(expressions.size()) || Expressions.isBound(expression);
      expressions.add(kept ? expression : Expressions.REX.makeNullLiteral(expression.getType()));
    }
    Relation input = readyFor(expressions, project.getInput(), ImmutableBitSet.of());
    return input.select(expressions.stream().map(input::resolve).toList());
  }

  private Relation filter(Filter filter, ImmutableBitSet needed) {
    List<RexNode> conditions = conjuncts(filter.getCondition());
    Relation input = readyFor(conditions, filter.getInput(), needed);
    List<RexNode> kept = new ArrayList<>();
    for (RexNode condition : conditions.stream().map(input::resolve).toList()) {
      if (!ConstantEvaluator.isConstant(condition)) {
        kept.add(condition);
      } else if (!Objects.equals(ConstantEvaluator.evaluate(condition).value(), true)) {
        return emptied(input);
      }
    }
    return input.where(kept);
  }

  /** Translates an input so that the expressions can be resolved against it. */
  private Relation readyFor(
      List<RexNode> expressions, RelNode inputRel, ImmutableBitSet alsoNeeded) {
    Relation input = translate(inputRel, Expressions.inputsOf(expressions).union(alsoNeeded));
    if (!canInline(expressions, input)) {
      input = WindowTranslator.close(input);
      input = Relation.of(input.compute(input.columns()));
    }
    Optional<RexCall> bound = Expressions.findBound(expressions);
    return bound.isEmpty()
        ? input
        : WindowTranslator.open(WindowTranslator.close(input), bound.get());
  }

  /** A random value must be drawn once, and nested subqueries must not multiply an expression. */
  private static boolean canInline(List<RexNode> expressions, Relation input) {
    boolean repeatable =
        Expressions.inputsOf(expressions).asList().stream()
            .map(input.columns()::get)
            .allMatch(RexUtil::isDeterministic);
    return repeatable
        && expressions.stream()
            .allMatch(
                expression ->
                    input.resolve(expression).nodeCount() - expression.nodeCount()
                        <= MOST_NODES_INLINED);
  }

  private Relation limit(Sort sort, ImmutableBitSet needed) {
    if (!sort.getCollation().getFieldCollations().isEmpty()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "ORDER BY cannot run on a stream, which has no last row; leave it out");
    }
    Relation input = WindowTranslator.close(translate(sort.getInput(), needed));
    long count = count(sort.fetch, Long.MAX_VALUE);
    if (count == 0) {
      return emptied(input);
    }
    return Relation.of(
        input.compute(input.columns()).through(new LimitSpec(count(sort.offset, 0), count)));
  }

  private static long count(@Nullable RexNode literal, long otherwise) {
    if (literal == null) {
      return otherwise;
    }
    BigDecimal count = requireNonNull(((RexLiteral) literal).getValueAs(BigDecimal.class));
    return count.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
  }

  /** The relation with no rows, so that its query ends at once and opens no source. */
  private static Relation emptied(Relation input) {
    Source source = input.source();
    Map<Integer, Role> roles =
        IntStream.range(0, source.fields().size())
            .boxed()
            .collect(Collectors.toMap(column -> column, source::role));
    return new Relation(
        new Source.Planned(
            new PlanNode.Values(source.fields(), List.of()),
            source.fields(),
            roles,
            source.traits()),
        input.conditions(),
        input.columns(),
        input.window());
  }

  /** The operands of AND in written order, which is what lets one guard the next. */
  private static List<RexNode> conjuncts(RexNode condition) {
    return condition.isA(SqlKind.AND)
        ? ((RexCall) condition)
            .getOperands().stream().flatMap(operand -> conjuncts(operand).stream()).toList()
        : List.of(condition);
  }

  private static ImmutableBitSet all(RelNode rel) {
    return ImmutableBitSet.range(rel.getRowType().getFieldCount());
  }

  private static String refusal(RelNode rel) {
    if (rel instanceof SetOp set) {
      return set.kind + " cannot run on a stream; run one query for each side";
    }
    return (rel instanceof Join ? "A join" : rel.getRelTypeName().replace("Logical", ""))
        + " is not supported in a continuous query";
  }
}
