package io.sluice.planner.translate;

import io.sluice.planner.limit.Planning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Orders the inputs of some inner joins. The largest comes first, as it is the one that is not
 * held. Then, each time, comes the one that leaves the fewest rows, among those that an equality
 * ties to the ones before, or else any other condition. Among equals the written order holds.
 */
final class JoinOrder {
  /**
   * One input.
   *
   * @param columns its own, among those of all inputs
   * @param rows a guess, before the conditions
   */
  record Input(ImmutableBitSet columns, double rows) {}

  private final List<Input> inputs;
  private final List<RexNode> conditions;
  private final List<ImmutableBitSet> equalColumns;
  private final Map<RexNode, ImmutableBitSet> reads = new HashMap<>();

  private JoinOrder(List<Input> inputs, List<RexNode> conditions) {
    this.inputs = inputs;
    this.conditions = conditions;
    equalColumns =
        EqualColumns.in(conditions).stream()
            .map(set -> Expressions.inputsOf(List.copyOf(set)))
            .toList();
  }

  /** The positions of the inputs, in the order of joining. */
  static List<Integer> of(List<Input> inputs, List<RexNode> conditions) {
    JoinOrder order = new JoinOrder(inputs, conditions);
    List<Integer> left = new ArrayList<>(IntStream.range(0, inputs.size()).boxed().toList());
    List<Integer> chosen = new ArrayList<>();
    ImmutableBitSet joined = ImmutableBitSet.of();
    while (!left.isEmpty()) {
      ImmutableBitSet before = joined;
      Integer next =
          Collections.min(
              left,
              Comparator.comparingDouble(
                  index ->
                      chosen.isEmpty()
                          ? -order.filtered(inputs.get(index))
                          : order.growth(inputs.get(index), before)));
      left.remove(next);
      chosen.add(next);
      joined = joined.union(inputs.get(next).columns);
    }
    return chosen;
  }

  private double filtered(Input input) {
    List<RexNode> own =
        conditions.stream().filter(one -> input.columns.contains(read(one))).toList();
    return Math.max(1, input.rows * RowEstimates.selectivity(own));
  }

  /** How many partners each row so far will have. */
  private double growth(Input input, ImmutableBitSet joined) {
    Planning.check();
    return conditions.stream()
        .filter(condition -> ties(read(condition), input, joined))
        .mapToDouble(
            condition ->
                condition.isA(SqlKind.EQUALS) || NullSafeEquality.in(condition) != null
                    ? filtered(input) / distinctKeys(read(condition))
                    : Double.MAX_VALUE)
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }

  private static boolean ties(ImmutableBitSet read, Input input, ImmutableBitSet joined) {
    return read.intersects(joined)
        && read.intersects(input.columns)
        && joined.union(input.columns).contains(read);
  }

  /** Takes the key to be unique in the smallest input that has it. */
  private double distinctKeys(ImmutableBitSet key) {
    ImmutableBitSet all =
        equalColumns.stream().filter(set -> set.contains(key)).findFirst().orElse(key);
    return inputs.stream()
        .filter(input -> input.columns.intersects(all))
        .mapToDouble(Input::rows)
        .min()
        .orElseThrow();
  }

  private ImmutableBitSet read(RexNode condition) {
    return reads.computeIfAbsent(condition, unused -> Expressions.inputsOf(List.of(condition)));
  }
}
