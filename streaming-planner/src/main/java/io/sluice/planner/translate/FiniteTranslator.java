package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.analysis.Algebra;
import io.sluice.planner.analysis.StreamTable;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.finite.Concatenation;
import io.sluice.planner.finite.DistinctRows;
import io.sluice.planner.finite.LimitRows;
import io.sluice.planner.finite.Recursion;
import io.sluice.planner.finite.SetComparison;
import io.sluice.planner.finite.SortRows;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RepeatUnion;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Plans a plain SELECT. Expressions, aggregates, windows and patterns are those of a continuous
 * query; what it plans for itself has no removals, and may wait for the end of its input.
 */
public final class FiniteTranslator {
  private final Function<StreamSchema, Algebra> derivedStreams;
  private final Bindings bindings;
  private final RowEstimates estimates;
  private final FiniteSelect selects;

  /** The latest rows of each WITH RECURSIVE that is being planned, by its name. */
  private final Map<String, Integer> recursions = new HashMap<>();

  private FiniteTranslator(
      Function<StreamSchema, Algebra> derivedStreams,
      SqlOperator now,
      ToLongFunction<StreamSchema> sizes) {
    this.derivedStreams = derivedStreams;
    bindings = new Bindings(now);
    estimates = new RowEstimates(derivedStreams, sizes);
    selects = new FiniteSelect(this::translate, bindings, estimates);
  }

  /** The {@code derivedStreams} give the algebra of a derived stream's query, as a plain SELECT. */
  public static Plan plan(
      Algebra query,
      List<Field> columns,
      List<StreamSchema> streams,
      Function<StreamSchema, Algebra> derivedStreams,
      SqlOperator now,
      ToLongFunction<StreamSchema> sizes) {
    RelNode root = query.root();
    RowSource.Planned rows =
        new FiniteTranslator(derivedStreams, now, sizes)
            .computed(root, columns, Translator.all(root), Pushdown.NONE);
    return new Plan(columns, rows.node(), streams, false);
  }

  private Relation translate(RelNode rel, ImmutableBitSet needed, Pushdown pushed) {
    if (rel instanceof TableScan scan) {
      StreamTable table = scan.getTable().unwrap(StreamTable.class);
      return table == null ? latestRows(scan) : scan(table, needed, pushed);
    }
    if (rel instanceof Values values) {
      return Translator.values(values.getRowType(), values.getTuples());
    }
    if (rel instanceof Project project) {
      return selects.select(project.getInput(), project.getProjects(), needed, pushed);
    }
    if (rel instanceof Filter || rel instanceof Join || rel instanceof Correlate) {
      return selects.select(
          rel, Expressions.REX.identityProjects(rel.getRowType()), needed, pushed);
    }
    if (rel instanceof Aggregate aggregate) {
      return FiniteAggregates.translate(
          aggregate,
          estimates.ignoredIf(
              FiniteAggregates.dependsOnOrder(aggregate),
              () ->
                  translate(
                      aggregate.getInput(),
                      ImmutableBitSet.of(RelOptUtil.getAllFields(aggregate)),
                      beforeGrouping(aggregate, pushed))));
    }
    if (rel instanceof Sort sort) {
      return sort(sort, needed, pushed);
    }
    if (rel instanceof SetOp set) {
      return Relation.of(setOperation(set, needed, pushed.withoutTimes()));
    }
    if (rel instanceof RepeatUnion recursion) {
      return Relation.of(recursion(recursion));
    }
    if (rel instanceof Uncollect unnest) {
      return UnnestTranslator.ofFirstColumn(
          unnest, translate(unnest.getInput(), ImmutableBitSet.of(0), Pushdown.NONE));
    }
    throw new SluiceException(
        ErrorCode.UNSUPPORTED_QUERY,
        rel.getRelTypeName().replace("Logical", "") + " is not supported in a plain SELECT");
  }

  /** Those of the conditions that are on keys which every grouping set has. */
  private static Pushdown beforeGrouping(Aggregate aggregate, Pushdown pushed) {
    List<RexNode> keys =
        aggregate.getGroupSet().asList().stream()
            .<RexNode>map(key -> RexInputRef.of(key, aggregate.getInput().getRowType()))
            .toList();
    ImmutableBitSet.Builder shared = ImmutableBitSet.builder();
    aggregate.getGroupSets().stream()
        .reduce(aggregate.getGroupSet(), ImmutableBitSet::intersect)
        .forEachInt(key -> shared.set(aggregate.getGroupSet().indexOf(key)));
    if (SeriesTranslator.isNeeded(aggregate)) {
      // A window's row depends on earlier windows, and the last window on all keys.
      return Pushdown.NONE;
    }
    return pushed.on(shared.build()).through(keys);
  }

  private Relation scan(StreamTable table, ImmutableBitSet needed, Pushdown above) {
    TableColumns columns = TableColumns.of(table);
    RowSource.Unread unread =
        new RowSource.Unread(table.stream().replaying(0), columns.scanned(), true, List.of());
    Pushdown pushed = above.through(columns.expressions());
    if (table.stream().query() == null) {
      return Relation.of(unread.skipping(pushed.at(unread)), columns.expressions());
    }
    RelNode query = derivedStreams.apply(table.stream()).root();
    ImmutableBitSet read =
        DerivedTimeTranslator.needed(table.stream(), needed.intersect(Translator.all(query)));
    // A row that is left out early could not move the stream's own time.
    Pushdown below =
        table.stream().derivedTime() == null
            ? pushed.through(typed(query, unread.fields()))
            : Pushdown.NONE;
    Relation rows =
        DerivedTimeTranslator.apply(table.stream(), translate(query, read, below), read, true);
    return table.hasRowtime()
        ? rows.select(Expressions.concat(rows.columns(), List.of(Expressions.ROWTIME)))
        : rows;
  }

  private Relation sort(Sort sort, ImmutableBitSet needed, Pushdown pushed) {
    long offset = Translator.count(sort.offset, 0);
    long count = Translator.count(sort.fetch, Long.MAX_VALUE);
    if (count == 0) {
      return Translator.values(sort.getRowType(), List.of());
    }
    List<RelFieldCollation> order = sort.getCollation().getFieldCollations();
    Relation input =
        WindowTranslator.close(
            translate(
                sort.getInput(),
                needed.union(ImmutableBitSet.of(RelCollations.ordinals(order))),
                sort.offset == null && sort.fetch == null ? pushed : Pushdown.NONE));
    OperatorInputs inputs = new OperatorInputs();
    List<RexNode> columns = inputs.addWhole(input.columns(), needed);
    List<SortKey> keys = inputs.addOrder(input.columns(), order);
    RowSource.Planned rows = input.compute(inputs.columns());
    if (!keys.isEmpty()) {
      rows =
          FiniteNodes.through(
              rows, new SortRows(rows.fields(), keys, LongMath.saturatedAdd(offset, count)));
    }
    if (offset > 0 || count < Long.MAX_VALUE) {
      rows = FiniteNodes.through(rows, new LimitRows(offset, count));
    }
    return Relation.of(rows, columns);
  }

  private RowSource.Planned setOperation(SetOp set, ImmutableBitSet needed, Pushdown pushed) {
    List<Field> fields = SluiceTypeFactory.fields(set.getRowType());
    ImmutableBitSet read = set instanceof Union && set.all ? needed : Translator.all(set);
    List<RowSource.Planned> sides =
        set.getInputs().stream().map(input -> computed(input, fields, read, pushed)).toList();
    RowSource.Planned rows =
        set instanceof Union
            ? FiniteNodes.combine(sides, new Concatenation())
            : sides.stream()
                .reduce(
                    (first, second) ->
                        FiniteNodes.combine(
                            List.of(first, second),
                            new SetComparison(fields, set.kind == SqlKind.INTERSECT, set.all)))
                .orElseThrow();
    return set.all ? rows : FiniteNodes.through(rows, new DistinctRows(fields));
  }

  private RowSource.Planned recursion(RepeatUnion union) {
    List<Field> fields = SluiceTypeFactory.fields(union.getRowType());
    RowSource.Planned seed =
        computed(union.getSeedRel().getInput(0), fields, Translator.all(union), Pushdown.NONE);
    String name = Util.last(requireNonNull(union.getTransientTable()).getQualifiedName());
    int binding = bindings.declare(fields);
    Integer hidden = recursions.put(name, binding);
    RowSource.Planned step =
        computed(union.getIterativeRel().getInput(0), fields, Translator.all(union), Pushdown.NONE);
    recursions.compute(name, (unused, own) -> hidden);
    return FiniteNodes.combine(List.of(seed, step), new Recursion(binding, fields, union.all));
  }

  private Relation latestRows(TableScan scan) {
    String name = Util.last(scan.getTable().getQualifiedName());
    Integer binding = recursions.get(name);
    if (binding == null) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "The recursive query " + name + " can name itself only in a FROM after its UNION");
    }
    Relation rows = bindings.rows(binding);
    return rows.select(typed(rows.columns(), SluiceTypeFactory.fields(scan.getRowType())));
  }

  /** The rows with columns of the given types, which are NULL unless needed. */
  private RowSource.Planned computed(
      RelNode rel, List<Field> fields, ImmutableBitSet needed, Pushdown pushed) {
    Relation rows =
        WindowTranslator.close(translate(rel, needed, pushed.through(typed(rel, fields))));
    return rows.compute(typed(Expressions.onlyNeeded(rows.columns(), needed), fields));
  }

  private static List<RexNode> typed(RelNode rel, List<Field> fields) {
    return typed(List.copyOf(Expressions.REX.identityProjects(rel.getRowType())), fields);
  }

  private static List<RexNode> typed(List<RexNode> columns, List<Field> fields) {
    return IntStream.range(0, fields.size())
        .mapToObj(
            column ->
                Expressions.cast(
                    columns.get(column),
                    SluiceTypeFactory.INSTANCE.toCalcite(fields.get(column).type())))
        .toList();
  }
}
