package io.sluice.planner.function;

import static io.sluice.core.spi.DataType.ANY;
import static io.sluice.core.spi.DataType.BIGINT;
import static io.sluice.core.spi.DataType.BOOLEAN;
import static io.sluice.core.spi.DataType.DATETIME;
import static io.sluice.core.spi.DataType.STRING;
import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ScalarFunction;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlOperandCountRange;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;

/** Describes every function that {@link Functions} allows. */
public final class FunctionDescriptions {
  /** Those that are rewritten before an operator is looked up, or whose operator cannot tell. */
  private static final List<FunctionDescription> STATED =
      List.of(
          scalar("DATE_TRUNC", DATETIME, 2, STRING, DATETIME),
          scalar("META", ANY, 1, ANY),
          scalar("PREV", ANY, 1, BIGINT, ANY),
          scalar("PRIOR", ANY, 2, BIGINT, ANY),
          scalar("LAG", ANY, 1, ANY, BIGINT, ANY, BOOLEAN),
          scalar("DATE_BIN", DATETIME, 2, ANY, DATETIME, DATETIME),
          scalar("SEQUENCE", DataType.array(ANY), 2, ANY, ANY, ANY),
          scalar("ACC_SUM", DataType.FLOAT, 1, DataType.FLOAT, BOOLEAN, BOOLEAN),
          scalar("ACC_AVG", DataType.FLOAT, 1, DataType.FLOAT, BOOLEAN, BOOLEAN),
          scalar("ACC_MIN", DataType.FLOAT, 1, DataType.FLOAT, BOOLEAN, BOOLEAN),
          scalar("ACC_MAX", DataType.FLOAT, 1, DataType.FLOAT, BOOLEAN, BOOLEAN),
          scalar("ACC_COUNT", BIGINT, 1, ANY, BOOLEAN, BOOLEAN),
          new FunctionDescription(
              "CHANGED_COLS", false, List.of(STRING, BOOLEAN, ANY), 3, true, ANY),
          scalar("LATEST", ANY, 1, ANY, ANY),
          scalar("CHANGED_COL", ANY, 2, BOOLEAN, ANY),
          scalar("ROW_NUMBER", BIGINT, 0),
          scalar("RANK", BIGINT, 0),
          scalar("DENSE_RANK", BIGINT, 0),
          scalar("LEAD", ANY, 1, ANY, BIGINT, ANY),
          scalar("NTH_VALUE", ANY, 2, ANY, BIGINT),
          scalar("NTILE", BIGINT, 1, BIGINT),
          scalar("PERCENT_RANK", DataType.FLOAT, 0),
          scalar("CUME_DIST", DataType.FLOAT, 0),
          scalar("TRIM", STRING, 1, STRING),
          scalar("SUBSTRING", STRING, 2, STRING, DataType.INTEGER, DataType.INTEGER),
          scalar("TRANSLATE", STRING, 3, STRING, STRING, STRING),
          scalar("FLOOR", ANY, 1, ANY),
          scalar("CEIL", ANY, 1, ANY),
          scalar("CAST", ANY, 1, ANY),
          scalar("TRY_CAST", ANY, 1, ANY),
          scalar("SAFE_CAST", ANY, 1, ANY),
          scalar("JSON_VALUE", ANY, 2, STRING, STRING),
          scalar("JSON_QUERY", STRING, 2, STRING, STRING),
          scalar("JSON_EXISTS", BOOLEAN, 2, STRING, STRING),
          new FunctionDescription("JSON_OBJECT", false, List.of(ANY), 0, true, STRING),
          new FunctionDescription("JSON_ARRAY", false, List.of(ANY), 0, true, STRING),
          new FunctionDescription("HAD_CHANGED", false, List.of(BOOLEAN, ANY), 2, true, BOOLEAN),
          new FunctionDescription("GROUPING", true, List.of(ANY), 1, true, BIGINT),
          new FunctionDescription("MEDIAN", true, List.of(ANY), 1, false, DataType.FLOAT),
          new FunctionDescription("MODE", true, List.of(ANY), 1, false, ANY),
          new FunctionDescription("PERCENTILE_CONT", true, List.of(ANY), 1, false, DataType.FLOAT),
          new FunctionDescription("PERCENTILE_DISC", true, List.of(ANY), 1, false, ANY),
          new FunctionDescription("LISTAGG", true, List.of(STRING, STRING), 1, false, STRING),
          new FunctionDescription("STRING_AGG", true, List.of(STRING, STRING), 1, false, STRING));

  private FunctionDescriptions() {}

  /** In order of name. */
  public static List<FunctionDescription> of(Functions functions) {
    Map<String, FunctionDescription> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    STATED.forEach(function -> byName.put(function.name(), function));
    ObjectFunction.callable().forEach(function -> byName.put(function.name(), function.describe()));
    functions.aggregates().forEach((name, operator) -> byName.put(name, aggregate(name, operator)));
    functions.plugins().forEach(plugin -> byName.put(plugin.name(), plugin(plugin)));
    for (SqlOperator operator : BuiltInFunctions.table().getOperatorList()) {
      // TRANSLATE3 is only what Calcite calls TRANSLATE inside.
      if (operator instanceof SqlFunction && !operator.equals(SqlLibraryOperators.TRANSLATE3)) {
        byName.computeIfAbsent(operator.getName(), name -> builtIn(operator));
      }
    }
    BuiltInFunctions.SYNONYMS.forEach(
        (synonym, name) -> byName.put(synonym, renamed(requireNonNull(byName.get(name)), synonym)));
    return List.copyOf(byName.values());
  }

  private static FunctionDescription builtIn(SqlOperator operator) {
    SqlOperandCountRange count = operator.getOperandCountRange();
    boolean variadic = count.getMax() < 0;
    List<DataType> parameters =
        IntStream.range(0, variadic ? Math.max(1, count.getMin()) : count.getMax())
            .mapToObj(index -> BuiltInFunctions.parameter(operator, index).type().orElse(ANY))
            .toList();
    boolean fixed = !parameters.contains(ANY) && !parameters.contains(DataType.array(ANY));
    SluiceTypeFactory types = SluiceTypeFactory.INSTANCE;
    DataType result =
        fixed
            ? SluiceTypeFactory.toSluice(
                operator.inferReturnType(
                    types,
                    parameters.stream().limit(count.getMin()).map(types::toCalcite).toList()))
            : ANY;
    return new FunctionDescription(
        operator.getName(), false, parameters, count.getMin(), variadic, result);
  }

  private static FunctionDescription plugin(ScalarFunction function) {
    List<DataType> parameters = function.parameterTypes();
    return new FunctionDescription(
        function.name(), false, parameters, parameters.size(), false, function.resultType());
  }

  private static FunctionDescription aggregate(String name, AggregateOperator operator) {
    AggregateKind kind = operator.function();
    return new FunctionDescription(
        name,
        true,
        List.of(ANY),
        1,
        kind == AggregateKind.USER,
        kind == AggregateKind.COUNT ? BIGINT : ANY);
  }

  private static FunctionDescription renamed(FunctionDescription function, String name) {
    return new FunctionDescription(
        name,
        function.aggregate(),
        function.parameters(),
        function.required(),
        function.variadic(),
        function.result());
  }

  private static FunctionDescription scalar(
      String name, DataType result, int required, DataType... parameters) {
    return new FunctionDescription(name, false, List.of(parameters), required, false, result);
  }
}
