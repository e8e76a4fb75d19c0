package io.sluice.planner.translate;

import io.sluice.core.ranking.SortKey;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Collects the columns that an operator must be given. Equal expressions share one column. */
final class OperatorInputs {
  private final Map<RexNode, Integer> columns = new LinkedHashMap<>();

  List<RexNode> columns() {
    return List.copyOf(columns.keySet());
  }

  int add(RexNode expression) {
    return columns.computeIfAbsent(expression, unused -> columns.size());
  }

  List<Integer> addAll(List<RexNode> expressions) {
    return expressions.stream().map(this::add).distinct().toList();
  }

  /** Adds the columns that an ORDER BY names, and returns the keys that sort by them. */
  List<SortKey> addOrder(List<RexNode> all, List<RelFieldCollation> order) {
    return order.stream()
        .map(
            key ->
                new SortKey(
                    add(all.get(key.getFieldIndex())),
                    key.getDirection().isDescending(),
                    key.nullDirection == RelFieldCollation.NullDirection.FIRST))
        .toList();
  }

  /** Adds the needed columns, and returns all as they are read afterwards; the others are NULL. */
  List<RexNode> addWhole(List<RexNode> all, ImmutableBitSet needed) {
    List<RexNode> read = new ArrayList<>(Expressions.onlyNeeded(all, needed));
    for (int column : needed.intersect(ImmutableBitSet.range(all.size()))) {
      read.set(
          column,
          Expressions.input(
              add(all.get(column)), SluiceTypeFactory.toSluice(all.get(column).getType())));
    }
    return read;
  }

  /**
   * For an operator that passes its input columns on: adds what the expressions read, and returns
   * them as they are to be computed afterwards. Calls that it is to replace are left whole.
   */
  List<RexNode> carry(List<RexNode> expressions, Predicate<RexNode> replaced) {
    return Expressions.replace(
        expressions,
        expression -> {
          if (replaced.test(expression)) {
            return expression;
          }
          return isLeaf(expression) ? new RexInputRef(add(expression), expression.getType()) : null;
        });
  }

  /** A field is carried by itself, so that the rest of its STRUCT stays unread. */
  private static boolean isLeaf(RexNode expression) {
    return expression instanceof RexInputRef
        || expression.equals(Expressions.ROWTIME)
        || (expression instanceof RexCall call
            && call.getOperator() instanceof FieldOperator
            && call.getOperands().get(0).getType().isStruct()
            && isLeaf(call.getOperands().get(0)));
  }
}
