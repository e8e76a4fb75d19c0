package io.sluice.connectors.format.delimited;

import io.sluice.connectors.support.Characters;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the rows of a file end. A parser cannot go on after a stray quote, and would hold the
 * rest of the file for it; here it spoils only its own line.
 */
final class Records {
  /** The text of one row, which may span lines. */
  record RowText(String text, long line) {}

  private enum State {
    CELL_START,
    UNQUOTED,
    QUOTED,
    AFTER_QUOTE,
    BROKEN
  }

  private final Characters text;
  private final int maxMessageSize;
  private final Deque<RowText> unreadLines = new ArrayDeque<>();

  Records(Characters text, int maxMessageSize) {
    this.text = text;
    this.maxMessageSize = maxMessageSize;
  }

  boolean isReady() throws IOException {
    return !unreadLines.isEmpty() || text.isLineReady();
  }

  /** The next row, in which any of the delimiters may end a cell; null at the end. */
  @Nullable RowText next(String delimiters) throws IOException {
    RowText first = nextLine();
    if (first == null || scan(first.text(), State.CELL_START, delimiters) != State.QUOTED) {
      return first;
    }
    Deque<RowText> further = new ArrayDeque<>();
    StringBuilder joined = new StringBuilder(first.text());
    State state = State.QUOTED;
    while (state == State.QUOTED && joined.length() <= maxMessageSize) {
      RowText line = nextLine();
      if (line == null) {
        break;
      }
      further.push(line);
      joined.append('\n').append(line.text());
      state = scan(line.text(), state, delimiters);
    }
    if (state == State.QUOTED || state == State.BROKEN) {
      further.forEach(unreadLines::push);
      return first;
    }
    return new RowText(joined.toString(), first.line());
  }

  private @Nullable RowText nextLine() throws IOException {
    if (!unreadLines.isEmpty()) {
      return unreadLines.pop();
    }
    long number = text.line();
    String line = text.readLine(maxMessageSize);
    return line == null ? null : new RowText(line, number);
  }

  private static State scan(String line, State start, String delimiters) {
    if (line.indexOf('"') < 0) {
      return start;
    }
    State state = start;
    for (int i = 0; i < line.length(); i++) {
      char next = line.charAt(i);
      if (state == State.QUOTED) {
        state = next == '"' ? State.AFTER_QUOTE : state;
      } else if (delimiters.indexOf(next) >= 0) {
        state = State.CELL_START;
      } else if (state != State.UNQUOTED && next == '"') {
        state = State.QUOTED;
      } else if (state == State.AFTER_QUOTE && next != ' ') {
        return State.BROKEN;
      } else if (next != ' ') {
        state = State.UNQUOTED;
      }
    }
    return state;
  }
}
