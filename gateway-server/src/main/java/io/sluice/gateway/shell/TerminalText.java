package io.sluice.gateway.shell;

import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** Makes event text fit to show: it must not move the cursor or command the terminal. */
final class TerminalText {
  private TerminalText() {}

  static String escape(String text) {
    if (text.chars().noneMatch(Character::isISOControl)) {
      return text;
    }
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> escaped.append("\\n");
        case '\r' -> escaped.append("\\r");
        case '\t' -> escaped.append("\\t");
        default -> escaped.append(Character.isISOControl(c) ? "\\u%04x".formatted((int) c) : c);
      }
    }
    return escaped.toString();
  }

  /** A message on one line. */
  static String line(@Nullable String message) {
    return escape(String.valueOf(message).strip().replaceAll(" *+\\R\\s*+", " "));
  }

  /** The cells that escaped text takes on a screen. */
  static int width(String text) {
    return text.codePoints().map(WCWidth::wcwidth).sum();
  }
}
