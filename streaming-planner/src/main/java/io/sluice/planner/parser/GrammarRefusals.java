package io.sluice.planner.parser;

import java.util.Map;

/** Says in Sluice's words why Calcite's grammar refuses something that it has read. */
final class GrammarRefusals {
  /** By the start of Calcite's message. */
  private static final Map<String, String> RESTATED =
      Map.of(
          "Non-query expression", "expected a query, which starts with SELECT",
          "Query expression", "a query cannot stand here; move it to FROM",
          "Expected query or join",
              "brackets in FROM hold a query or a join; remove them, or put TABLE before those of a"
                  + " window",
          "CURSOR expression", "there are no cursors; write the query in plain brackets",
          "Expecting alias",
              "did not expect quoted text; put a comma or an operator before it, or double quotes"
                  + " around an alias",
          "BETWEEN operator", "BETWEEN needs two bounds, as in v BETWEEN 1 AND 5",
          "ORDER BY unexpected", "ORDER BY cannot follow a value; put it at the end of a query",
          "Literal '", "this number is too large; the most that can stand here is 2147483647");

  private GrammarRefusals() {}

  static String restate(String problem) {
    return RESTATED.entrySet().stream()
        .filter(each -> problem.startsWith(each.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(problem);
  }
}
