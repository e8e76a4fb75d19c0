package io.sluice.planner.codegen;

import io.sluice.core.spi.Field;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.NlsString;

/** Writes expressions for people, in {@code EXPLAIN} and in row errors. */
public record ExpressionText(List<Field> inputs) {
  private static final int DEEPEST_SHOWN = 8;

  public String of(RexNode expression) {
    return of(expression, 0);
  }

  String of(List<RexNode> expressions, String separator) {
    return expressions.stream().map(this::of).collect(Collectors.joining(separator));
  }

  private String of(RexNode expression, int depth) {
    if (expression instanceof RexInputRef input) {
      return inputs.get(input.getIndex()).name();
    }
    if (expression instanceof RexLiteral literal) {
      if (literal.getValue() instanceof NlsString text) {
        return "'" + text.getValue() + "'";
      }
      if (literal.getValue() instanceof Enum<?> unit) {
        return unit.name();
      }
      // Calcite may write the type after the value.
      return literal.toString().replaceFirst(":[A-Z].*", "");
    }
    if (!(expression instanceof RexCall call) || depth == DEEPEST_SHOWN) {
      return "...";
    }
    List<String> operands =
        call.getOperands().stream().map(operand -> of(operand, depth + 1)).toList();
    String name = call.getOperator().getName();
    if (call.getOperator() instanceof FieldOperator) {
      return operands.get(0) + name;
    }
    if (call.isA(SqlKind.CAST) || call.isA(SqlKind.SAFE_CAST)) {
      return name
          + "("
          + operands.get(0)
          + " AS "
          + SluiceTypeFactory.toSluice(call.getType())
          + ")";
    }
    String text =
        switch (call.getOperator().getSyntax()) {
          case BINARY -> String.join(" " + name + " ", operands);
          case POSTFIX -> operands.get(0) + " " + name;
          default -> null;
        };
    if (text == null) {
      return operands.isEmpty() ? name : name + "(" + String.join(", ", operands) + ")";
    }
    return depth == 0 && !call.isA(SqlKind.OR) ? text : "(" + text + ")";
  }
}
