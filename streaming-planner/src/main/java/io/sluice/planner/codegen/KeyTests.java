package io.sluice.planner.codegen;

import io.sluice.core.spi.TypeKind;
import io.sluice.planner.runtime.ColumnCondition;
import io.sluice.planner.runtime.ColumnCondition.Comparison.Side;
import io.sluice.planner.runtime.KeyTest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexNode;

/** Finds the conditions of a filter that compare a column with a few fixed keys. */
final class KeyTests {
  private KeyTests() {}

  /**
   * Stops at a condition that can fail, as a row that a later one refuses may still be an error.
   */
  static List<KeyTest> in(List<RexNode> conditions) {
    List<KeyTest> tests = new ArrayList<>();
    for (RexNode condition : conditions) {
      new ColumnConditions(false)
          .of(condition)
          .forEach(
              (column, asked) -> {
                Set<Object> keys = new HashSet<>();
                if (addKeys(asked, keys)
                    && keys.stream().map(Object::getClass).distinct().count() == 1) {
                  tests.add(new KeyTest(column, Set.copyOf(keys)));
                }
              });
      if (!Fallibility.cannotFail(condition)) {
        break;
      }
    }
    return List.copyOf(tests);
  }

  private static boolean addKeys(ColumnCondition condition, Set<Object> keys) {
    if (condition instanceof ColumnCondition.AnyOf any) {
      return any.alternatives().stream().allMatch(one -> addKeys(one, keys));
    }
    if (condition instanceof ColumnCondition.Comparison test && test.side() == Side.AT) {
      TypeKind kind = test.type().kind();
      keys.add(test.bound());
      return test.bound() instanceof String
          || (test.bound() instanceof Long && (kind.isInteger() || kind == TypeKind.ANY));
    }
    return false;
  }
}
