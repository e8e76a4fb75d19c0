package io.sluice.gateway.console;

import io.sluice.planner.SqlScript;
import java.util.ArrayList;
import java.util.List;

/**
 * A statement of a script.
 *
 * @param offset where it starts in the script, so that the editor can mark an error in it
 */
record PlacedStatement(String sql, int offset) {
  static List<PlacedStatement> split(String text) {
    SqlScript script = new SqlScript();
    List<SqlScript.Statement> statements = new ArrayList<>(script.add(text));
    script.finish().ifPresent(statements::add);
    List<PlacedStatement> placed = new ArrayList<>();
    int line = 1;
    int lineStart = 0;
    int end = 0;
    for (SqlScript.Statement statement : statements) {
      for (; line < statement.line(); line++) {
        lineStart = text.indexOf('\n', lineStart) + 1;
      }
      int offset = Math.max(end, text.indexOf(statement.sql(), Math.max(end, lineStart)));
      placed.add(new PlacedStatement(statement.sql(), offset));
      end = offset + statement.sql().length();
    }
    return placed;
  }
}
