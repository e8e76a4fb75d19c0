package io.sluice.planner.analysis;

import io.sluice.core.spi.SluiceException;
import io.sluice.core.window.Window;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * A call of a window table function, such as {@code TUMBLE(TABLE s, DESCRIPTOR(ts), size)}.
 *
 * @param data a stream's name or a query
 * @param time null for a window that takes no DESCRIPTOR
 */
record WindowCall(
    SqlNode data, WindowDefinition definition, @Nullable SqlNode time, List<SqlNode> partition) {
  /** The columns that a window adds. */
  static final List<String> BOUNDS = List.of("window_start", "window_end");

  private static final Map<String, List<String>> PARAMETERS =
      Map.of(
          "TUMBLE", List.of("DATA", "TIMECOL", "SIZE", "OFFSET"),
          "HOP", List.of("DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET"),
          "CUMULATE", List.of("DATA", "TIMECOL", "STEP", "SIZE", "OFFSET"),
          "SESSION", List.of("DATA", "TIMECOL", "GAP"),
          "SNAPSHOT", List.of("DATA"));

  static WindowCall parse(SqlCall call, int id) {
    String name = SqlNodes.functionName(call);
    List<SqlNode> operands = new ArrayList<>(call.getOperandList());
    List<SqlNode> partition = new ArrayList<>();
    if (name.equals("SESSION") && operands.size() == 4 && isDescriptor(operands.get(2))) {
      // Calcite's older spelling of a partition.
      partition.addAll(((SqlCall) operands.remove(2)).getOperandList());
    }
    Arguments arguments = new Arguments(name, operands, call.getParserPosition());
    SqlNode data = arguments.required("DATA");
    if (name.equals("SESSION")
        && data.getKind() == SqlKind.SET_SEMANTICS_TABLE
        && ((SqlCall) data).<SqlNodeList>operand(2).isEmpty()) {
      partition.addAll(((SqlCall) data).<SqlNodeList>operand(1));
      data = ((SqlCall) data).operand(0);
    }
    SqlNode time = name.equals("SNAPSHOT") ? null : arguments.required("TIMECOL");
    if (!data.isA(SqlKind.QUERY)
        || (time != null && (!isDescriptor(time) || ((SqlCall) time).operandCount() != 1))) {
      throw arguments.misuse();
    }
    return new WindowCall(
        data.getKind() == SqlKind.EXPLICIT_TABLE ? ((SqlCall) data).operand(0) : data,
        new WindowDefinition(id, shape(name, arguments), false, call.getParserPosition()),
        time == null ? null : ((SqlCall) time).operand(0),
        partition);
  }

  private static WindowDefinition.Shape shape(String name, Arguments arguments) {
    return switch (name) {
      case "SNAPSHOT" -> (zone, partition) -> new Window.Snapshot();
      case "SESSION" -> {
        long gap = SqlLiterals.length(arguments.required("GAP"), "the gap of SESSION");
        yield (zone, partition) -> new Window.Session(partition, gap, Window.Session.UNLIMITED);
      }
      default ->
          FixedWindows.shape(
              name,
              arguments.required(arguments.parameters.get(2)),
              arguments.required("SIZE"),
              arguments.given.get("OFFSET"));
    };
  }

  private static boolean isDescriptor(SqlNode node) {
    return node instanceof SqlCall call && SqlNodes.functionName(call).equals("DESCRIPTOR");
  }

  /** The arguments of a call by the names of its parameters. */
  private static final class Arguments {
    private final String function;
    private final SqlParserPos position;
    private final List<String> parameters;
    private final Map<String, SqlNode> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Arguments(String function, List<SqlNode> operands, SqlParserPos position) {
      this.function = function;
      this.position = position;
      this.parameters = PARAMETERS.getOrDefault(function, List.of());
      if (parameters.isEmpty()) {
        throw SqlText.unsupported(
            position,
            "there is no table function "
                + function
                + "; there are "
                + new TreeSet<>(PARAMETERS.keySet()));
      }
      if (operands.size() > parameters.size()) {
        throw misuse();
      }
      for (SqlNode operand : operands) {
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

    SluiceException misuse() {
      String signature =
          String.join(", ", parameters)
              .toLowerCase(Locale.ROOT)
              .replace("data", "TABLE stream")
              .replace("timecol", "DESCRIPTOR(time column)")
              .replace(", offset", " [, offset]");
      return SqlText.invalid(position, "write " + function + "(" + signature + ")");
    }
  }
}
