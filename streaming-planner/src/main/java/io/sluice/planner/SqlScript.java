package io.sluice.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a script into its statements. */
public final class SqlScript {
  /** A semicolon, or one whole thing in which a semicolon ends nothing. */
  private static final Pattern PIECE =
      Pattern.compile(
          "(?s);|'[^']*+'|\"[^\"\n]*+\"|`[^`\n]*+`|(?<comment>(?:--|//)[^\n]*+|/\\*.*?\\*/)|\\S");

  private SqlScript() {}

  /** The statements without their semicolons and the comments before them. */
  public static List<String> split(String script) {
    List<String> statements = new ArrayList<>();
    int start = -1;
    for (Matcher piece = PIECE.matcher(script); piece.find(); ) {
      if (piece.group().equals(";")) {
        if (start >= 0) {
          statements.add(script.substring(start, piece.start()).strip());
        }
        start = -1;
      } else if (start < 0 && piece.group("comment") == null) {
        start = piece.start();
      }
    }
    if (start >= 0) {
      statements.add(script.substring(start).strip());
    }
    return statements;
  }
}
