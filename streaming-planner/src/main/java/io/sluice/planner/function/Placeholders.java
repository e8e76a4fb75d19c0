package io.sluice.planner.function;

import static java.util.Objects.requireNonNull;

import io.sluice.planner.statement.Constant;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlOperator;
import org.jspecify.annotations.Nullable;

/**
 * The values that a plan is to take anew for each run: the time, parameters and literals. While one
 * query is planned, it collects the constant expressions that use them, and notes which of them the
 * plan has come to depend on after all.
 */
public final class Placeholders {
  /** The index of the statement's time. */
  public static final int NOW = 0;

  /** A value, with the exact type that it is planned as. */
  public record Argument(RelDataType type, Object value) {}

  /** Stands for one of the values. */
  public final class Placeholder extends ResolvedOperator {
    private final int index;

    private Placeholder(String name, int index, RelDataType type) {
      super(name, call -> type);
      this.index = index;
    }

    public int index() {
      return index;
    }

    /** The index of an expression's value among a run's values. */
    public int valueOf(RexNode constant) {
      return formulas.computeIfAbsent(constant, unused -> formulas.size());
    }

    private RexNode pin(RexCall call) {
      pinned.set(index);
      Constant constant =
          new Constant(SluiceTypeFactory.toSluice(call.getType()), argument(index).value);
      return new RexBuilder(SluiceTypeFactory.INSTANCE)
          .makeCall(call.getType(), new ConstantOperator(getName(), constant), List.of());
    }
  }

  private final List<@Nullable Argument> arguments;
  private final BitSet used = new BitSet();
  private final BitSet pinned = new BitSet();
  private final Map<RexNode, Integer> formulas = new LinkedHashMap<>();

  /** Takes this run's arguments. Null is one that cannot have a placeholder. */
  public Placeholders(List<@Nullable Argument> arguments) {
    this.arguments = arguments;
  }

  /** The first in an expression. */
  public static @Nullable Placeholder in(RexNode expression) {
    if (!(expression instanceof RexCall call)) {
      return null;
    }
    if (call.getOperator() instanceof Placeholder placeholder) {
      return placeholder;
    }
    return call.getOperands().stream()
        .map(Placeholders::in)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** The expression with this run's values, for which alone the plan then holds. */
  public static RexNode pin(RexNode expression) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return call.getOperator() instanceof Placeholder placeholder
                ? placeholder.pin(call)
                : super.visitCall(call);
          }
        });
  }

  public boolean has(int index) {
    return arguments.get(index) != null;
  }

  /** Two of one query must differ in name. */
  public SqlOperator operator(int index, String name) {
    used.set(index);
    return new Placeholder(name, index, argument(index).type);
  }

  /** Whether the plan holds for any other value of this type. */
  public boolean isFree(int index) {
    return used.get(index) && !pinned.get(index);
  }

  /** What a run's values are computed by, in their order. */
  public List<RexNode> formulas() {
    return List.copyOf(formulas.keySet());
  }

  private Argument argument(int index) {
    return requireNonNull(arguments.get(index));
  }
}
