package io.sluice.planner.statement;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.Resources;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Reads Calcite's errors, to restate them. An error does not keep the resource that it was made
 * from, so it is known by that resource's own template, whatever its wording or language.
 */
public final class CalciteErrors {
  /** As an argument of a resource, stands for any text. */
  public static final String ANY = "\0";

  private CalciteErrors() {}

  public static SqlParserPos positionOf(CalciteContextException error) {
    return new SqlParserPos(error.getPosLine(), error.getPosColumn());
  }

  /** Calcite's message, without the place that it puts before it. */
  public static String problemOf(CalciteContextException error) {
    return String.valueOf(Objects.requireNonNullElse(error.getCause(), error).getMessage());
  }

  /** Empty unless the problem is of that resource. Each {@link #ANY} becomes a group. */
  public static Optional<MatchResult> match(String problem, Resources.Inst resource) {
    Matcher matcher =
        Pattern.compile(Pattern.quote(resource.str()).replace(ANY, "\\E(.*)\\Q"), Pattern.DOTALL)
            .matcher(problem);
    return matcher.matches() ? Optional.of(matcher) : Optional.empty();
  }

  public static boolean is(String problem, Resources.Inst resource) {
    return match(problem, resource).isPresent();
  }
}
