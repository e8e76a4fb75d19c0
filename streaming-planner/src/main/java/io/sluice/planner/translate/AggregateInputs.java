package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.types.SluiceTypeFactory;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/** Collects the columns that an aggregating operator must be given, and its calls on them. */
final class AggregateInputs {
  private final List<RexNode> columns = new ArrayList<>();

  List<RexNode> columns() {
    return List.copyOf(columns);
  }

  int add(RexNode expression) {
    return Expressions.register(columns, expression);
  }

  /** A FILTER becomes NULL arguments, which every aggregate skips; so it also guards them. */
  AggregateCall call(
      SqlAggFunction function,
      List<RexNode> arguments,
      boolean distinct,
      @Nullable RexNode filter) {
    AggregateKind kind = kind(function);
    List<RexNode> given =
        arguments.isEmpty() && filter != null
            ? List.of(Expressions.REX.makeLiteral(true))
            : arguments;
    if (given.size() > 1) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY, function.getName() + " takes one argument");
    }
    List<Integer> inputs = new ArrayList<>();
    for (RexNode argument : given) {
      RexNode value =
          kind == AggregateKind.SUM || kind == AggregateKind.AVG ? number(argument) : argument;
      inputs.add(add(filter == null ? value : Expressions.onlyIf(filter, value)));
    }
    return new AggregateCall(kind, inputs, distinct);
  }

  /** Multiplying by one makes an ANY value that is no number a row error, before it is added. */
  private static RexNode number(RexNode value) {
    return SluiceTypeFactory.isAny(value.getType())
        ? Expressions.REX.makeCall(
            value.getType(),
            SqlStdOperatorTable.MULTIPLY,
            List.of(value, Expressions.REX.makeExactLiteral(BigDecimal.ONE)))
        : value;
  }

  private static AggregateKind kind(SqlAggFunction function) {
    return switch (function.getKind()) {
      case COUNT -> AggregateKind.COUNT;
      case SUM -> AggregateKind.SUM;
      case AVG -> AggregateKind.AVG;
      case MIN -> AggregateKind.MIN;
      case MAX -> AggregateKind.MAX;
      default ->
          throw new SluiceException(
              ErrorCode.UNSUPPORTED_QUERY,
              function.getName() + " is not an aggregate that runs on a stream");
    };
  }
}
