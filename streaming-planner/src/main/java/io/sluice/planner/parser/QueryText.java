package io.sluice.planner.parser;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * SQL text cut into what looks like literals and the frame around them. It is a quick guess with no
 * grammar: only a piece that the parser has once read as a literal may be taken for one.
 *
 * @param frame the text before each piece, with a mark of the piece's kind, and then the rest
 */
public record QueryText(List<String> frame, List<Piece> pieces) {
  /** A number, or a text in its quotes, and where it starts. */
  public record Piece(int start, String text) {
    public int end() {
      return start + text.length();
    }
  }

  public static QueryText of(String sql) {
    List<String> frame = new ArrayList<>();
    List<Piece> pieces = new ArrayList<>();
    int framed = 0;
    int at = 0;
    while (at < sql.length()) {
      char first = sql.charAt(at);
      boolean number = isDigit(sql, at) || (first == '-' && isDigit(sql, at + 1));
      int end = number ? endOfNumber(sql, at + 1) : endOfOther(sql, at);
      if (number || first == '\'') {
        frame.add(sql.substring(framed, at) + (number ? '0' : first));
        pieces.add(new Piece(at, sql.substring(at, end)));
        framed = end;
      }
      at = end;
    }
    frame.add(sql.substring(framed));
    return new QueryText(frame, pieces);
  }

  private static int endOfNumber(String sql, int from) {
    int end = endOfDigits(sql, from);
    if (sql.startsWith(".", end) && isDigit(sql, end + 1)) {
      end = endOfDigits(sql, end + 1);
    }
    if (sql.regionMatches(true, end, "e", 0, 1)) {
      int digits = sql.startsWith("-", end + 1) || sql.startsWith("+", end + 1) ? end + 2 : end + 1;
      return isDigit(sql, digits) ? endOfDigits(sql, digits) : end;
    }
    return end;
  }

  /** Of a quotation, a comment, a word or any other character. */
  private static int endOfOther(String sql, int start) {
    char first = sql.charAt(start);
    int end = start + 1;
    if (first == '\'' || first == '"' || first == '`') {
      String quote = String.valueOf(first);
      end = after(sql, quote, end);
      while (sql.startsWith(quote, end)) {
        end = after(sql, quote, end + 1);
      }
    } else if (sql.startsWith("--", start) || sql.startsWith("//", start)) {
      end = after(sql, "\n", end);
    } else if (sql.startsWith("/*", start)) {
      end = after(sql, "*/", end + 1);
    } else if (Character.isJavaIdentifierPart(first)) {
      while (end < sql.length() && Character.isJavaIdentifierPart(sql.charAt(end))) {
        end++;
      }
    }
    return end;
  }

  private static int after(String sql, String closing, int from) {
    int found = sql.indexOf(closing, from);
    return found < 0 ? sql.length() : found + closing.length();
  }

  private static int endOfDigits(String sql, int from) {
    int end = from;
    while (isDigit(sql, end)) {
      end++;
    }
    return end;
  }

  private static boolean isDigit(String sql, int index) {
    return index < sql.length() && sql.charAt(index) >= '0' && sql.charAt(index) <= '9';
  }

  /** The index of the first piece that starts at an offset or after it; or -1. */
  public int firstFrom(int offset) {
    int found =
        Collections.binarySearch(
            pieces, new Piece(offset, ""), Comparator.comparingInt(Piece::start));
    int first = found < 0 ? -found - 1 : found;
    return first < pieces.size() ? first : -1;
  }
}
