package io.sluice.planner.parser;

import static io.sluice.planner.statement.CalciteErrors.ANY;
import static org.apache.calcite.util.Static.RESOURCE;

import io.sluice.planner.statement.CalciteErrors;
import java.util.Map;
import org.apache.calcite.runtime.Resources;

/** Says in Sluice's words why Calcite's grammar refuses something that it has read. */
final class GrammarRefusals {
  private static final Map<Resources.Inst, String> RESTATED =
      Map.of(
          RESOURCE.illegalNonQueryExpression(), "expected a query, which starts with SELECT",
          RESOURCE.illegalQueryExpression(), "a query cannot stand here; move it to FROM",
          RESOURCE.expectedQueryOrJoinExpression(),
              "brackets in FROM hold a query or a join; remove them, or put TABLE before those of a"
                  + " window",
          RESOURCE.illegalCursorExpression(),
              "there are no cursors; write the query in plain brackets",
          RESOURCE.charLiteralAliasNotValid(),
              "did not expect quoted text; put a comma or an operator before it, or double quotes"
                  + " around an alias",
          RESOURCE.betweenWithoutAnd(), "BETWEEN needs two bounds, as in v BETWEEN 1 AND 5",
          RESOURCE.illegalOrderBy(), "ORDER BY cannot follow a value; put it at the end of a query",
          RESOURCE.invalidLiteral(ANY, ANY),
              "this number is too large; the most that can stand here is 2147483647");

  private GrammarRefusals() {}

  static String restate(String problem) {
    return RESTATED.entrySet().stream()
        .filter(each -> CalciteErrors.is(problem, each.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(problem);
  }
}
