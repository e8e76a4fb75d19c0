package io.sluice.core.layout;

import io.sluice.core.spi.DataType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The structure of an expression, in postfix order, by which its lineage is traced. */
public record Derivation(List<Node> nodes) implements Serializable {
  /** What a node does with its {@code name} and its {@code number}. */
  public enum Action {
    /** Reads the input column of that number. */
    COLUMN,
    /** Takes the field of that name from its operand. */
    FIELD,
    /** Applies the operation of that name to so many operands. */
    CALL,
    /** As CALL, where the order of the operands means nothing. */
    COMMUTATIVE_CALL
  }

  /** One step of the evaluation. */
  public record Node(Action action, String name, int number) implements Serializable {}

  public ColumnLineage of(List<ColumnLineage> input, DataType type) {
    List<ColumnLineage> stack = new ArrayList<>();
    for (Node node : nodes) {
      int count = node.action == Action.COLUMN ? 0 : node.number;
      List<ColumnLineage> operands = stack.subList(stack.size() - count, stack.size());
      if (node.action == Action.COMMUTATIVE_CALL) {
        operands.sort(Comparator.comparing(ColumnLineage::computation));
      }
      ColumnLineage result =
          switch (node.action) {
            case COLUMN -> input.get(node.number);
            case FIELD -> operands.get(0).part(type, node.name);
            case CALL, COMMUTATIVE_CALL -> ColumnLineage.of(type, node.name, operands);
          };
      operands.clear();
      stack.add(result);
    }
    return stack.get(0);
  }
}
