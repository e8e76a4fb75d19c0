package io.sluice.planner.function;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/**
 * Stands around a body and the operands that it uses many times. Calcite writes NULLIF, BETWEEN and
 * others with copies of their operands, so that each level of nesting would multiply the size.
 */
public final class SharedOperands extends ResolvedOperator {
  /** Smaller expressions keep the form in which other parts of the planner recognise them. */
  private static final int FEWEST_NODES = 500;

  private static final SharedOperands INSTANCE = new SharedOperands();

  /** In the body, one of the operands that follow it. */
  private static final class Reference extends ResolvedOperator {
    final int index;

    Reference(int index) {
      super("operand" + index);
      this.index = index;
    }

    @Override
    public boolean isDynamicFunction() {
      return true;
    }
  }

  private SharedOperands() {
    super("WITH_OPERANDS", call -> call.getOperandType(0));
  }

  /** The expression with each operand in it once, if it is large and that makes it much smaller. */
  public static RexNode share(RexBuilder rex, RexNode expression, Predicate<RexNode> isOperand) {
    if (expression.nodeCount() < FEWEST_NODES) {
      return expression;
    }
    List<RexNode> parts = new ArrayList<>();
    IdentityHashMap<RexNode, RexNode> references = new IdentityHashMap<>();
    RexNode body =
        expression.accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall call) {
                return isOperand.test(call)
                    ? references.computeIfAbsent(call, this::reference)
                    : super.visitCall(call);
              }

              private RexNode reference(RexNode operand) {
                parts.add(operand);
                return rex.makeCall(operand.getType(), new Reference(parts.size()), List.of());
              }
            });
    parts.add(0, body);
    RexNode shared = rex.makeCall(expression.getType(), INSTANCE, parts);
    return 3L * shared.nodeCount() < 2L * expression.nodeCount() ? shared : expression;
  }

  /** The body of such a call, in which each use of an operand is the same object. */
  public static RexNode expand(RexCall shared) {
    return shared
        .getOperands()
        .get(0)
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitCall(RexCall call) {
                if (call.getOperator() instanceof Reference reference) {
                  return shared.getOperands().get(reference.index);
                }
                // Another such call can have come in only in place of a column.
                return call.getOperator() instanceof SharedOperands ? call : super.visitCall(call);
              }
            });
  }
}
