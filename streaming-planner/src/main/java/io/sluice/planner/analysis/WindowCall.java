package io.sluice.planner.analysis;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.window.Window;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A call of a window table function, such as {@code TUMBLE(TABLE s, DESCRIPTOR(ts), size)}.
 *
 * @param data a stream's name or a query
 * @param operands the time column, then the partition
 */
record WindowCall(SqlNode data, WindowDefinition definition, List<SqlNode> operands) {
  private static final Map<String, List<String>> PARAMETERS =
      Map.of("TUMBLE", List.of("DATA", "TIMECOL", "SIZE", "OFFSET"));

  static WindowCall parse(SqlCall call, int id) {
    String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
    Arguments arguments = new Arguments(name, call);
    SqlNode data = arguments.required("DATA");
    if (data.getKind() == SqlKind.EXPLICIT_TABLE) {
      data = ((SqlCall) data).operand(0);
    } else if (!data.isA(SqlKind.QUERY)) {
      throw arguments.misuse();
    }
    if (!(arguments.required("TIMECOL") instanceof SqlCall descriptor)
        || !descriptor.getOperator().getName().equalsIgnoreCase("DESCRIPTOR")
        || descriptor.operandCount() != 1) {
      throw arguments.misuse();
    }
    long size = arguments.length("SIZE");
    long offset = arguments.offset();
    return new WindowCall(
        data,
        new WindowDefinition(
            id, zone -> new Window.Tumble(size, offset, zone), true, call.getParserPosition()),
        descriptor.getOperandList());
  }

  /** The arguments of a call by the names of its parameters. */
  private static final class Arguments {
    private final String function;
    private final SqlParserPos position;
    private final List<String> parameters;
    private final Map<String, SqlNode> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Arguments(String function, SqlCall call) {
      this.function = function;
      this.position = call.getParserPosition();
      this.parameters = PARAMETERS.getOrDefault(function, List.of());
      if (parameters.isEmpty()) {
        throw SqlText.unsupported(
            position,
            "there is no table function "
                + function
                + "; there are "
                + new TreeSet<>(PARAMETERS.keySet()));
      }
      if (call.operandCount() > parameters.size()) {
        throw misuse();
      }
      for (SqlNode operand : call.getOperandList()) {
        boolean named = operand.getKind() == SqlKind.ARGUMENT_ASSIGNMENT;
        String name =
            named ? ((SqlCall) operand).operand(1).toString() : parameters.get(given.size());
        if (!parameters.contains(name.toUpperCase(Locale.ROOT))
            || given.put(name, named ? ((SqlCall) operand).operand(0) : operand) != null) {
          throw misuse();
        }
      }
    }

    SqlNode required(String name) {
      return Optional.ofNullable(given.get(name)).orElseThrow(this::misuse);
    }

    long length(String name) {
      String what = "the " + name.toLowerCase(Locale.ROOT) + " of " + function;
      long millis = SqlLiterals.millis(required(name), what);
      if (millis <= 0) {
        throw SqlText.error(
            ErrorCode.INVALID_QUERY,
            required(name).getParserPosition(),
            what + " must be at least 1 ms");
      }
      return millis;
    }

    long offset() {
      return given.containsKey("OFFSET")
          ? SqlLiterals.millis(required("OFFSET"), "the offset of " + function)
          : 0;
    }

    SluiceException misuse() {
      String signature =
          String.join(", ", parameters)
              .toLowerCase(Locale.ROOT)
              .replace("data", "TABLE stream")
              .replace("timecol", "DESCRIPTOR(time column)")
              .replace(", offset", " [, offset]");
      return SqlText.error(
          ErrorCode.INVALID_QUERY, position, "write " + function + "(" + signature + ")");
    }
  }
}
