package io.sluice.planner.translate;

import io.sluice.planner.analysis.Algebra;
import io.sluice.planner.analysis.StreamTable;
import io.sluice.planner.catalog.StreamSchema;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.DoubleStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.metadata.RelMdUtil;
import org.apache.calcite.rex.RexNode;

/** Guesses how many rows a relation has, to order joins by. */
final class RowEstimates {
  /** Below this any order is quick, and the written one is the least surprising. */
  private static final double FEWEST_TO_REORDER = 1000;

  private static final double ROWS_PER_GROUP = 10;

  private final Function<StreamSchema, Algebra> derivedStreams;
  private final ToLongFunction<StreamSchema> sizes;
  private final IdentityHashMap<RelNode, Double> known = new IdentityHashMap<>();
  private boolean ignoring;

  RowEstimates(Function<StreamSchema, Algebra> derivedStreams, ToLongFunction<StreamSchema> sizes) {
    this.derivedStreams = derivedStreams;
    this.sizes = sizes;
  }

  /**
   * Plans an input whose joins may have to stay as written. A window or a pattern takes its zone
   * and its time column from a join's first side, and rows of one time come in that side's order.
   */
  Relation ignoredIf(boolean asWritten, Supplier<Relation> planning) {
    boolean before = ignoring;
    ignoring |= asWritten;
    Relation rows = planning.get();
    ignoring = before;
    return rows;
  }

  /** Whether the inputs of a join are to be ordered by size. The order of a sorted one is kept. */
  boolean decide(List<RelNode> inputs) {
    return !ignoring
        && inputs.stream().noneMatch(RowEstimates::isSorted)
        && inputs.stream().mapToDouble(this::of).max().orElse(0) >= FEWEST_TO_REORDER;
  }

  /** NaN if the size of something that it reads is unknown. */
  double of(RelNode rel) {
    Double rows = known.get(rel);
    if (rows == null) {
      rows = Math.max(1, guess(rel));
      known.put(rel, rows);
    }
    return rows;
  }

  private double guess(RelNode rel) {
    if (rel instanceof TableScan scan) {
      StreamTable table = scan.getTable().unwrap(StreamTable.class);
      if (table == null) {
        return 1;
      }
      if (table.stream().query() != null) {
        return of(derivedStreams.apply(table.stream()).root());
      }
      long size = sizes.applyAsLong(table.stream());
      return size < 0 ? Double.NaN : (double) size;
    }
    if (rel instanceof Values values) {
      return values.getTuples().size();
    }
    DoubleStream inputs = rel.getInputs().stream().mapToDouble(this::of);
    double rows = rel instanceof Union ? inputs.sum() : inputs.max().orElse(1);
    if (rel instanceof Filter filter) {
      return rows * selectivity(RowTranslator.conjuncts(filter.getCondition()));
    }
    if (rel instanceof Aggregate aggregate) {
      return aggregate.getGroupCount() == 0 ? 1 : rows / ROWS_PER_GROUP;
    }
    return rel instanceof Sort sort
        ? Math.min(rows, (double) Translator.count(sort.fetch, Long.MAX_VALUE))
        : rows;
  }

  /**
   * A condition between columns is mostly a join's, which keeps about the rows of its larger side.
   */
  static double selectivity(List<RexNode> conditions) {
    return conditions.stream()
        .filter(condition -> Expressions.inputsOf(List.of(condition)).cardinality() == 1)
        .mapToDouble(RelMdUtil::guessSelectivity)
        .reduce(1, (first, second) -> first * second);
  }

  private static boolean isSorted(RelNode rel) {
    return rel instanceof Sort sort
        ? !sort.getCollation().getFieldCollations().isEmpty()
        : !rel.getInputs().isEmpty() && isSorted(rel.getInput(0));
  }
}
