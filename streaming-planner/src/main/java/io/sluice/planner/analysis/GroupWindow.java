package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.sluice.core.window.Window;
import io.sluice.planner.function.WindowDefinition;
import io.sluice.planner.statement.SqlText;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * A window that is written in GROUP BY, in Calcite's spelling or in eKuiper's.
 *
 * @param filter what the events must meet before the window is cut
 * @param conditions those that cut it
 */
record GroupWindow(
    SqlCall call,
    WindowDefinition definition,
    @Nullable SqlNode filter,
    List<SqlNode> conditions,
    List<SqlNode> partition) {
  private static final Map<String, String> SIGNATURES =
      Map.of(
          "TUMBLE",
          "time column, size [, offset]",
          "HOP",
          "time column, slide, size [, offset]",
          "SESSION",
          "time column, gap",
          "TUMBLINGWINDOW",
          "unit, size",
          "HOPPINGWINDOW",
          "unit, size, hop [, offset]",
          "SLIDINGWINDOW",
          "unit, size",
          "SESSIONWINDOW",
          "unit, longest, timeout [, exact]",
          "STATEWINDOW",
          "condition to open [, condition to close]",
          "COUNTWINDOW",
          "size [, every]");

  private static final Map<String, Duration> UNITS =
      Map.of(
          "DD",
          Duration.ofDays(1),
          "HH",
          Duration.ofHours(1),
          "MI",
          Duration.ofMinutes(1),
          "SS",
          Duration.ofSeconds(1),
          "MS",
          Duration.ofMillis(1));

  private static final Pattern BOUND =
      Pattern.compile("(WINDOW|TUMBLE|HOP|SESSION)_(START|END|ROWTIME)");

  static @Nullable GroupWindow find(List<SqlNode> groups, int id) {
    List<SqlNode> windows = groups.stream().filter(GroupWindow::isEntry).toList();
    if (windows.size() > 1) {
      throw SqlNodes.invalid(
          windows.get(1), "GROUP BY takes one window; for a window over a window, use a subquery");
    }
    if (windows.isEmpty()) {
      return null;
    }
    SqlCall call = (SqlCall) windows.get(0);
    SqlNode over = call.getKind() == SqlKind.OVER ? call.operand(1) : null;
    call = over == null ? call : call.operand(0);
    SqlNode filter = call.getKind() == SqlKind.FILTER ? call.operand(1) : null;
    call = filter == null ? call : call.operand(0);
    String name = SqlNodes.functionName(call);
    List<SqlNode> conditions = name.equals("STATEWINDOW") ? call.getOperandList() : List.of();
    List<SqlNode> partition = over == null ? List.of() : partition(name, over);
    if (!partition.isEmpty() && name.equals("SLIDINGWINDOW")) {
      conditions = ((SqlCall) partition.get(0)).getOperandList();
      partition = List.of();
    }
    return new GroupWindow(
        call,
        new WindowDefinition(id, shape(call), name.endsWith("WINDOW"), call.getParserPosition()),
        filter,
        conditions,
        partition);
  }

  /** Whether an entry of GROUP BY is a window, with or without FILTER and OVER. */
  static boolean isEntry(SqlNode group) {
    return group instanceof SqlCall call
        && (call.getKind() == SqlKind.OVER || call.getKind() == SqlKind.FILTER
            ? isEntry(call.operand(0))
            : isWindow(call));
  }

  /** The PARTITION BY of a window's OVER, where the parser also puts a WHEN. */
  private static List<SqlNode> partition(String window, SqlNode over) {
    if (over instanceof SqlWindow written
        && written.getRefName() == null
        && written.getOrderList().isEmpty()
        && written.getLowerBound() == null) {
      List<SqlNode> entries = written.getPartitionList();
      boolean when = entries.stream().anyMatch(CallParts::isCondition);
      if (when
          ? window.equals("SLIDINGWINDOW") && entries.size() == 1
          : window.equals("STATEWINDOW")) {
        return entries;
      }
    }
    throw SqlText.unsupported(
        over.getParserPosition(),
        "among windows, only SLIDINGWINDOW takes OVER (WHEN ...), and only STATEWINDOW takes OVER"
            + " (PARTITION BY ...)");
  }

  static boolean isWindow(SqlCall call) {
    return SIGNATURES.containsKey(SqlNodes.functionName(call));
  }

  static boolean isBound(SqlCall call) {
    return BOUND.matcher(SqlNodes.functionName(call)).matches();
  }

  boolean isEkuiper() {
    return definition.cutsInputs();
  }

  boolean isSession() {
    return SqlNodes.functionName(call).equals("SESSION");
  }

  /** {@code window_end()}, {@code TUMBLE_START(...)} and the like. */
  SqlNode bound(SqlCall bound) {
    String name = SqlNodes.functionName(bound);
    boolean matches =
        name.startsWith("WINDOW_")
            ? bound.operandCount() == 0
            : name.startsWith(SqlNodes.functionName(call) + "_")
                && text(bound).equalsIgnoreCase(text(call));
    if (!matches) {
      throw SqlNodes.invalid(
          bound,
          name + " does not match the window in GROUP BY; window_start() and window_end() fit any");
    }
    SqlNode time = definition.bound(!name.endsWith("_START"));
    return name.endsWith("_ROWTIME") ? Shorthands.lastMillisecondBefore(time) : time;
  }

  private static String text(SqlCall call) {
    return call.getOperandList().toString();
  }

  private static WindowDefinition.Shape shape(SqlCall call) {
    String name = SqlNodes.functionName(call);
    String signature = requireNonNull(SIGNATURES.get(name));
    int most = signature.split(",").length;
    if (call.operandCount() > most
        || call.operandCount() < (signature.contains("[") ? most - 1 : most)) {
      throw SqlNodes.invalid(call, "write " + name + "(" + signature + ")");
    }
    if (name.equals("STATEWINDOW")) {
      int count = call.operandCount();
      return (zone, columns) ->
          columns.isEmpty()
              ? new Window.State(0, 0, columns)
              : new Window.State(
                  columns.get(0),
                  count == 2 ? columns.get(1) : Window.State.NEXT_OPENING,
                  Util.skip(columns, count));
    }
    if (name.equals("COUNTWINDOW")) {
      Window count =
          new Window.Count(positive(call.operand(0)), positive(Util.last(call.getOperandList())));
      return (zone, partition) -> count;
    }
    if (name.equals("SESSION")) {
      long gap = SqlLiterals.length(call.operand(1), "a length of SESSION");
      return (zone, partition) -> new Window.Session(partition, gap, Window.Session.UNLIMITED);
    }
    int lengthCount = signature.contains("[") ? most - 2 : most - 1;
    boolean hasOption = call.operandCount() > lengthCount + 1;
    if (!name.endsWith("WINDOW")) {
      return FixedWindows.shape(
          name,
          call.operand(1),
          call.operand(lengthCount),
          hasOption ? call.operand(lengthCount + 1) : null);
    }
    long[] lengths =
        IntStream.rangeClosed(1, lengthCount).mapToLong(index -> inUnit(call, index, 1)).toArray();
    // eKuiper aligns the end of a hopping window, and SQL its start.
    long aligned = name.equals("HOPPINGWINDOW") ? Math.floorMod(-lengths[0], lengths[1]) : 0;
    if (name.equals("SESSIONWINDOW")) {
      boolean exact =
          hasOption
              && SqlLiterals.flag(
                  call.operand(lengthCount + 1), "the last argument of SESSIONWINDOW");
      return (zone, partition) -> new Window.Session(partition, lengths[1], lengths[0], !exact);
    }
    long offset = hasOption ? inUnit(call, lengthCount + 1, 0) : aligned;
    return (zone, partition) ->
        switch (name) {
          case "TUMBLINGWINDOW" -> new Window.Tumble(lengths[0], offset, zone);

          case "HOPPINGWINDOW" -> new Window.Hop(lengths[1], lengths[0], offset, zone);
          default ->
              new Window.Sliding(
                  lengths[0], partition.isEmpty() ? Window.Sliding.EVERY_EVENT : partition.get(0));
        };
  }

  private static long inUnit(SqlCall call, int index, int least) {
    Duration unit =
        call.operand(0) instanceof SqlIdentifier name
            ? UNITS.get(name.toString().toUpperCase(Locale.ROOT))
            : null;
    if (unit == null) {
      throw SqlNodes.invalid(
          call.operand(0),
          "the unit of " + SqlNodes.functionName(call) + " must be dd, hh, mi, ss or ms");
    }
    return LongMath.saturatedMultiply(
        unit.toMillis(),
        SqlLiterals.count(
            call.operand(index),
            least,
            least == 0 ? "the offset of a window" : "the size of a window"));
  }

  private static long positive(SqlNode number) {
    return SqlLiterals.count(number, 1, "the size of a window");
  }
}
