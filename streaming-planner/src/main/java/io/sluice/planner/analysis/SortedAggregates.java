package io.sluice.planner.analysis;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.UserAggregate;
import io.sluice.planner.finite.Mode;
import io.sluice.planner.finite.OrderedCollect;
import io.sluice.planner.finite.Percentile;
import io.sluice.planner.finite.RollingPercentile;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.Functions;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/** The aggregates that sort their rows. A stream has only the percentiles. */
final class SortedAggregates {
  private static final Set<String> ON_STREAMS =
      Set.of("MEDIAN", "PERCENTILE_CONT", "PERCENTILE_DISC");

  private SortedAggregates() {}

  /** The call as one of an {@link AggregateOperator}, or with no order if that does not matter. */
  static Optional<SqlNode> expand(SqlCall call, Functions functions, boolean finite) {
    SqlParserPos position = call.getParserPosition();
    if (call.getKind() == SqlKind.FILTER || call.getKind() == SqlKind.OVER) {
      return expand(call.operand(0), functions, finite)
          .map(function -> call.getOperator().createCall(position, function, call.operand(1)));
    }
    boolean withinGroup = call.getKind() == SqlKind.WITHIN_GROUP;
    SqlCall function = withinGroup ? call.operand(0) : call;
    if (function.getOperator() instanceof AggregateOperator
        || !(finite || ON_STREAMS.contains(SqlNodes.functionName(function)))) {
      return Optional.empty();
    }
    List<SqlNode> arguments = new ArrayList<>(function.getOperandList());
    List<SqlNode> written = withinGroup ? call.<SqlNodeList>operand(1) : List.of();
    if (function.getKind() == SqlKind.ARRAY_AGG
        && Util.last(arguments) instanceof SqlNodeList keys) {
      written = keys;
      arguments.remove(arguments.size() - 1);
    }
    List<SortKeySyntax> order = written.stream().map(SortKeySyntax::of).toList();
    String name = SqlNodes.functionName(function);
    Optional<AggregateOperator> known = functions.aggregate(name);
    if (known.isPresent() || functions.resolve(name).isPresent()) {
      return order.isEmpty()
          ? Optional.empty()
          : known.map(operator -> ordered(operator, function, arguments, order));
    }
    return switch (name) {
      case "PERCENTILE_CONT", "PERCENTILE_DISC" -> {
        require(
            arguments.size() == 1 && order.size() == 1,
            call,
            name + "(fraction) WITHIN GROUP (ORDER BY value)");
        yield Optional.of(
            callOf(
                percentile(name.endsWith("CONT"), order.get(0).descending(), finite),
                function,
                List.of(order.get(0).value(), arguments.get(0))));
      }
      case "MEDIAN" -> {
        require(arguments.size() == 1, call, "MEDIAN(value)");
        arguments.add(SqlLiteral.createExactNumeric("0.5", position));
        yield Optional.of(callOf(percentile(true, false, finite), function, arguments));
      }
      case "MODE" -> {
        order.forEach(key -> arguments.add(key.value()));
        require(arguments.size() == 1, call, "MODE(value)");
        yield Optional.of(callOf(new Mode(), function, arguments));
      }
      default -> Optional.empty();
    };
  }

  private static SqlNode ordered(
      AggregateOperator known,
      SqlCall function,
      List<SqlNode> arguments,
      List<SortKeySyntax> order) {
    if (known.spansWindows() || !known.call(List.of(), false).dependsOnOrder()) {
      return function;
    }
    if (known.function() != AggregateKind.COLLECT || arguments.size() != 1) {
      throw SqlText.unsupported(
          function.getParserPosition(),
          "only COLLECT, ARRAY_AGG and LISTAGG of one value take an order; sort in a subquery");
    }
    List<SortKey> keys = new ArrayList<>();
    for (SortKeySyntax key : order) {
      keys.add(new SortKey(arguments.size(), key.descending(), key.nullsFirst()));
      arguments.add(
          SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(
              key.value().getParserPosition(), key.value()));
    }
    return callOf(new OrderedCollect(keys), function, arguments);
  }

  private static UserAggregate<?> percentile(
      boolean interpolates, boolean descending, boolean finite) {
    Percentile function = new Percentile(interpolates, descending);
    return finite ? function : new RollingPercentile(function);
  }

  private static SqlNode callOf(
      UserAggregate<?> aggregate, SqlCall written, List<SqlNode> arguments) {
    return AggregateOperator.of(aggregate)
        .createCall(written.getFunctionQuantifier(), written.getParserPosition(), arguments);
  }

  private static void require(boolean fits, SqlCall call, String form) {
    if (!fits) {
      throw SqlNodes.invalid(call, "write " + form);
    }
  }
}
