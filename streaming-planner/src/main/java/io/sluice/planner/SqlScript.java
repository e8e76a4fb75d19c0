package io.sluice.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits a script into its statements, a line at a time. */
public final class SqlScript {
  /**
   * A statement without its semicolon and the comments before it.
   *
   * @param line where it starts, counting from 1
   */
  public record Statement(String sql, int line) {}

  /** A semicolon, a thing in which a semicolon ends nothing, or the start of one. */
  private static final Pattern PIECE =
      Pattern.compile("\"[^\"]*+\"|`[^`]*+`|(?<comment>(?:--|//)[^\r\n]*+|/\\*)|\\S");

  private final StringBuilder pending = new StringBuilder();

  /** What ends the string or comment that is open. */
  private @Nullable String closer;

  private int line;
  private int firstLine;

  /** The statements without their semicolons and the comments before them. */
  public static List<String> split(String text) {
    SqlScript script = new SqlScript();
    List<Statement> statements = new ArrayList<>(script.add(text));
    script.finish().ifPresent(statements::add);
    return statements.stream().map(Statement::sql).toList();
  }

  /** Takes whole lines with their line ends, and gives the statements that they complete. */
  public List<Statement> add(String lines) {
    List<Statement> complete = new ArrayList<>();
    for (String text : lines.split("(?<=\n)")) {
      line++;
      addLine(text, complete);
    }
    return complete;
  }

  /** Whether no statement, string or comment is open. */
  public boolean isBetweenStatements() {
    return pending.isEmpty() && closer == null;
  }

  /** What is left at the end: a statement with no semicolon, or a comment that never closed. */
  public Optional<Statement> finish() {
    if (pending.isEmpty() && closer != null) {
      // Left to the parser to refuse, since it may have swallowed statements.
      pending.append("/* ");
    }
    closer = null;
    return take();
  }

  private void addLine(String text, List<Statement> complete) {
    Matcher piece = PIECE.matcher(text);
    int position = 0;
    while (position < text.length()) {
      int end = text.length();
      if (closer != null) {
        int found = text.indexOf(closer, position);
        if (found >= 0) {
          end = found + closer.length();
          closer = null;
        }
      } else if (piece.find(position)) {
        end = piece.end();
        String found = piece.group();
        closer = found.equals("'") ? "'" : found.equals("/*") ? "*/" : null;
        if (found.equals(";")) {
          take().ifPresent(complete::add);
        } else if (pending.isEmpty()) {
          firstLine = line;
          if (piece.group("comment") == null) {
            pending.append(found);
            position = end;
          }
        }
      }
      if (!pending.isEmpty()) {
        pending.append(text, position, end);
      }
      position = end;
    }
  }

  private Optional<Statement> take() {
    String sql = pending.toString().strip();
    pending.setLength(0);
    return sql.isEmpty() ? Optional.empty() : Optional.of(new Statement(sql, firstLine));
  }
}
