package io.sluice.planner.codegen;

import io.sluice.core.layout.Derivation;
import io.sluice.core.layout.Derivation.Action;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlJsonValueFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;

/** Gives the structure of expressions, which is the same for {@code v > 0} and {@code 0 < v}. */
final class Derivations {
  private static final Set<SqlKind> COMMUTATIVE =
      EnumSet.of(
          SqlKind.AND, SqlKind.OR, SqlKind.PLUS, SqlKind.TIMES, SqlKind.EQUALS, SqlKind.NOT_EQUALS);

  private Derivations() {}

  static List<Derivation> of(List<RexNode> expressions) {
    List<Derivation> derivations = new ArrayList<>();
    for (RexNode expression : expressions) {
      List<Derivation.Node> nodes = new ArrayList<>();
      add(expression, nodes);
      derivations.add(new Derivation(nodes));
    }
    return derivations;
  }

  private static void add(RexNode expression, List<Derivation.Node> nodes) {
    if (expression instanceof RexInputRef input) {
      nodes.add(new Derivation.Node(Action.COLUMN, "", input.getIndex()));
    } else if (expression instanceof RexCall call) {
      boolean turned = call.isA(SqlKind.GREATER_THAN) || call.isA(SqlKind.GREATER_THAN_OR_EQUAL);
      List<RexNode> operands = call.getOperands();
      for (RexNode operand : turned ? List.of(operands.get(1), operands.get(0)) : operands) {
        add(operand, nodes);
      }
      Action action = call.isA(COMMUTATIVE) ? Action.COMMUTATIVE_CALL : Action.CALL;
      nodes.add(
          call.getOperator() instanceof FieldOperator field
              ? new Derivation.Node(Action.FIELD, field.field(), 1)
              : new Derivation.Node(
                  action, turned ? call.getKind().reverse().sql : name(call), operands.size()));
    } else if (expression instanceof RexFieldAccess access) {
      add(access.getReferenceExpr(), nodes);
      nodes.add(new Derivation.Node(Action.FIELD, access.getField().getName(), 1));
    } else {
      Object value = expression instanceof RexLiteral literal ? spell(literal) : expression;
      nodes.add(new Derivation.Node(Action.CALL, "literal " + value, 0));
    }
  }

  /** With its type where that decides the value, as a length, a unit or a narrow range does. */
  private static String name(RexCall call) {
    String name = call.getOperator().getName();
    RelDataType type = call.getType();
    boolean isCast = call.isA(SqlKind.CAST) || call.isA(SqlKind.SAFE_CAST);
    boolean hasLength =
        SqlTypeUtil.isString(type) && type.getPrecision() != RelDataType.PRECISION_NOT_SPECIFIED;
    // Sluice's own types have neither a length nor a unit.
    if ((isCast && hasLength) || SqlTypeUtil.isInterval(type)) {
      return name + " " + type;
    }
    boolean isNarrow = SqlTypeUtil.isIntType(type) && type.getSqlTypeName() != SqlTypeName.BIGINT;
    return isCast
            || (isNarrow && call.isA(SqlKind.BINARY_ARITHMETIC))
            || call.getOperator() instanceof SqlJsonValueFunction
        ? name + " " + SluiceTypeFactory.toSluice(type)
        : name;
  }

  /**
   * With its type where the value does not tell that: a DECIMAL 2 divides otherwise than a 2, and a
   * schemaless field may be compared with 1 or with '1'.
   */
  private static String spell(RexLiteral literal) {
    if (literal.getValue() instanceof NlsString text) {
      return "'" + text.getValue() + "'";
    }
    SqlTypeName type = literal.getType().getSqlTypeName();
    boolean isAmbiguous =
        SqlTypeName.YEAR_INTERVAL_TYPES.contains(type) || type == SqlTypeName.DECIMAL;
    return literal.getValue3() + (isAmbiguous ? " " + type.getFamily() : "");
  }
}
