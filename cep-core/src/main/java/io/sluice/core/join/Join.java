package io.sluice.core.join;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of two inputs pair up. The left input is port 0 and the right one port 1. The output
 * has the left columns and then the right ones; those of a missing partner are NULL.
 *
 * @param leftKeys columns that must equal {@code rightKeys}, which have the same types; possibly
 *     none. A row with a NULL or a NaN in its key joins nothing.
 * @param condition what else a pair must meet, if anything
 */
public record Join(
    Type type,
    List<Field> left,
    List<Field> right,
    List<Integer> leftKeys,
    List<Integer> rightKeys,
    @Nullable JoinCondition condition)
    implements Serializable {
  /** Which inputs also give their rows that have no partner. */
  public enum Type {
    INNER,
    LEFT,
    RIGHT,
    FULL;

    public boolean padsLeftRows() {
      return this == LEFT || this == FULL;
    }

    public boolean padsRightRows() {
      return this == RIGHT || this == FULL;
    }
  }

  public Join {
    left = List.copyOf(left);
    right = List.copyOf(right);
    leftKeys = List.copyOf(leftKeys);
    rightKeys = List.copyOf(rightKeys);
  }

  public List<Field> outputFields() {
    return Stream.concat(left.stream(), right.stream()).toList();
  }

  Sharding sharding() {
    return leftKeys.isEmpty()
        ? Sharding.WHOLE
        : new Sharding(
            Sharding.Kind.BY_KEY,
            List.of(leftKeys, rightKeys),
            Keys.names(left, leftKeys),
            Sharding.leading(type.padsRightRows() ? List.of() : left));
  }

  StateDescriptor.Builder describe(String kind, List<Lineage> inputs) {
    return StateDescriptor.of(kind, 1, inputs)
        .with("type", type)
        .with("left columns", inputs.get(0).columns())
        .with("right columns", inputs.get(1).columns())
        .with("key", leftKeys, rightKeys);
  }

  public String explain() {
    return type
        + (leftKeys.isEmpty()
            ? ""
            : " on " + Keys.names(left, leftKeys) + " = " + Keys.names(right, rightKeys))
        + (condition == null ? "" : " with a condition");
  }
}
