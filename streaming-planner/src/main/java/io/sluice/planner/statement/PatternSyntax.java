package io.sluice.planner.statement;

import io.sluice.core.eventpattern.EventPattern;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The calls that the parser makes of {@code pattern [...]}. An operator's patterns are its first
 * operands. After them WITHIN and INTERVAL have a period, the prefixes a list of keys, and REPEAT a
 * list of bounds. A FILTER has its stream, a list of conditions, and its tag or null.
 */
public final class PatternSyntax {
  /** The whole of it, in FROM. */
  public static final SqlOperator SOURCE = new SqlSpecialOperator("EVENT_PATTERN", SqlKind.OTHER);

  /** Stands in a MATCH_RECOGNIZE for ONE ROW PER MATCH SHOW TIMEOUT MATCHES. */
  public static final class TimeoutMatches extends SqlLiteral {
    public TimeoutMatches(SqlParserPos position) {
      super(SqlMatchRecognize.RowsPerMatchOption.ONE_ROW, SqlTypeName.SYMBOL, position);
    }
  }

  private static final class Part extends SqlSpecialOperator {
    final EventPattern.Kind patternKind;

    Part(EventPattern.Kind patternKind) {
      super("PATTERN " + patternKind, SqlKind.OTHER);
      this.patternKind = patternKind;
    }
  }

  private PatternSyntax() {}

  public static boolean isSource(SqlNode node) {
    return node instanceof SqlCall call && call.getOperator().equals(SOURCE);
  }

  public static EventPattern.Kind kind(SqlCall part) {
    return ((Part) part.getOperator()).patternKind;
  }

  /** The operands that are patterns. */
  public static List<SqlCall> parts(SqlCall part) {
    return part.getOperandList().stream()
        .filter(operand -> operand instanceof SqlCall call && call.getOperator() instanceof Part)
        .map(SqlCall.class::cast)
        .toList();
  }

  /** The filters of a source or a part, as they are written. */
  public static Stream<SqlCall> filters(SqlCall part) {
    return !isSource(part) && kind(part) == EventPattern.Kind.FILTER
        ? Stream.of(part)
        : parts(part).stream().flatMap(PatternSyntax::filters);
  }

  /** Those of the filters that a repetition inside the source or part collects. */
  public static Stream<SqlCall> repeatedFilters(SqlCall part) {
    List<SqlCall> parts = parts(part);
    boolean repeats = !isSource(part) && kind(part) == EventPattern.Kind.REPEAT;
    return IntStream.range(0, parts.size())
        .boxed()
        .flatMap(
            place ->
                repeats && place == 0 ? filters(parts.get(0)) : repeatedFilters(parts.get(place)));
  }

  public static Optional<String> tag(SqlCall filter) {
    return filter.getOperandList().get(2) instanceof SqlIdentifier tag
        ? Optional.of(tag.getSimple())
        : Optional.empty();
  }

  public static SqlNode of(
      EventPattern.Kind kind, SqlParserPos position, @Nullable SqlNode... operands) {
    return new Part(kind).createCall(position, operands);
  }

  public static SqlNode chain(EventPattern.Kind kind, List<SqlNode> operands) {
    SqlNode first = operands.get(0);
    return operands.size() == 1
        ? first
        : new Part(kind).createCall(first.getParserPosition(), operands);
  }

  public static SqlNode repeated(
      SqlNode body, @Nullable SqlNodeList bounds, @Nullable SqlNode until) {
    return bounds == null && until == null
        ? body
        : of(
            EventPattern.Kind.REPEAT,
            body.getParserPosition(),
            body,
            until,
            bounds == null ? SqlNodeList.EMPTY : bounds);
  }

  public static void requireTimer(
      String space, String name, String expected, SqlParserPos position) {
    if (!space.equalsIgnoreCase("timer") || !name.equalsIgnoreCase(expected)) {
      throw SqlText.unsupported(
          position,
          "a pattern takes no %s:%s here; write timer:interval(period) to wait, or WHERE timer:within(period) for a limit"
              .formatted(space, name));
    }
  }
}
