package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.time.WallClock;
import io.sluice.planner.function.ConstantOperator;
import io.sluice.planner.function.Placeholders;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** What stands in for each {@code ?} of a query. */
public final class Parameters {
  /** Leaves them open, for Calcite to tell their types. */
  static final Parameters OPEN = new Parameters(null, null, Map.of(), null);

  private final @Nullable List<Constant> values;

  private final @Nullable Placeholders placeholders;

  /** By the identity of the node. */
  private final Map<SqlNode, Integer> lifted;

  private final @Nullable Long time;

  private Parameters(
      @Nullable List<Constant> values,
      @Nullable Placeholders placeholders,
      Map<SqlNode, Integer> lifted,
      @Nullable Long time) {
    this.time = time;
    this.values = values;
    this.placeholders = placeholders;
    this.lifted = lifted;
  }

  /** Each is planned as the constant that it is bound to, and keeps that value's type. */
  public static Parameters of(List<Constant> values) {
    return new Parameters(values, null, Map.of(), null);
  }

  /** As {@link #of}, for a statement whose time is known. */
  public static Parameters at(long time, List<Constant> values) {
    return new Parameters(values, null, Map.of(), time);
  }

  /**
   * As {@link #of}, with placeholders for the time, for the parameters that follow it, and for some
   * nodes. A parameter that is text must be among those to get one.
   */
  public static Parameters lifting(
      List<Constant> values, Placeholders placeholders, Map<SqlNode, Integer> nodes) {
    return new Parameters(values, placeholders, nodes, null);
  }

  /** The one current time of a plain SELECT. */
  public SqlOperator now(WallClock clock) {
    String name = "CURRENT_TIMESTAMP";
    return placeholders == null
        ? new ConstantOperator(
            name, new Constant(DataType.DATETIME, time == null ? clock.millis() : time))
        : placeholders.operator(Placeholders.NOW, name);
  }

  Optional<SqlNode> lift(SqlLiteral literal) {
    Integer index = lifted.get(literal);
    return index == null || placeholders == null
        ? Optional.empty()
        : Optional.of(
            placeholders
                .operator(index, "literal#" + index)
                .createCall(literal.getParserPosition()));
  }

  SqlNode bind(SqlDynamicParam parameter) {
    SqlParserPos position = parameter.getParserPosition();
    if (values == null) {
      return parameter.clone(position);
    }
    Constant constant = values.get(parameter.getIndex());
    if (constant.value() == null && constant.type().kind() != TypeKind.ANY) {
      return SqlLiteral.createNull(position);
    }
    int index = parameter.getIndex() + 1;
    if (placeholders != null
        && placeholders.has(index)
        && (lifted.containsKey(parameter) || !(constant.value() instanceof String))) {
      return placeholders.operator(index, "?" + index).createCall(position);
    }
    // As a literal, text is read as whatever it is compared with, a time for instance.
    return constant.value() instanceof String text
        ? SqlLiteral.createCharString(text, position)
        : new ConstantOperator(parameter.getIndex(), constant).createCall(position);
  }

  /**
   * Of values among which one is chosen, each parameter that is bound to NULL becomes that literal,
   * so that the others give the type.
   */
  List<SqlNode> typedByOthers(List<SqlNode> choices) {
    return choices.stream()
            .allMatch(choice -> isNull(choice) || SqlUtil.isNullLiteral(choice, false))
        ? choices
        : choices.stream()
            .map(
                choice ->
                    isNull(choice) ? SqlLiteral.createNull(choice.getParserPosition()) : choice)
            .toList();
  }

  private boolean isNull(SqlNode node) {
    return values != null
        && node instanceof SqlDynamicParam parameter
        && values.get(parameter.getIndex()).value() == null;
  }

  /** The count of a LIMIT or OFFSET, which must be a literal by the time Calcite sees it. */
  @Nullable SqlNode bindCount(@Nullable SqlNode count) {
    if (!(count instanceof SqlDynamicParam parameter)) {
      return count;
    }
    if (values == null
        || values.get(parameter.getIndex()).equals(new Constant(DataType.ANY, null))) {
      return parameter.clone(count.getParserPosition());
    }
    if (values.get(parameter.getIndex()).value() instanceof Long number && number >= 0) {
      return SqlLiteral.createExactNumeric(number.toString(), count.getParserPosition());
    }
    throw SqlText.error(
        ErrorCode.INVALID_PARAMETER,
        count.getParserPosition(),
        "this parameter counts rows, so it must be a whole number from 0 up");
  }
}
