package io.sluice.connectors.format.delimited;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a file's comments from its rows, which may begin with the same sign. */
final class Comments {
  /** A spreadsheet's errors, such as #N/A and #REF!, are values. */
  private static final Pattern MARK =
      Pattern.compile("\\s*(#(?!N/A|[A-Z/0]+[!?])#*|//|%+(?=\\s))\\s*");

  private static final Pattern PLAIN_MARK = Pattern.compile("\\s*(##|(#|//|%+)(\\s|$))");

  private Comments() {}

  static boolean isMarked(String row) {
    return !row.isEmpty() && row.charAt(0) <= '/' && MARK.matcher(row).lookingAt();
  }

  /** Whether the mark is set off, as in no value such as #12 or #ff0000. */
  static boolean isPlainlyMarked(String row) {
    return PLAIN_MARK.matcher(row).lookingAt();
  }

  /** A header that was written as a comment. A mark that is a whole cell is a name. */
  static String withoutMark(String row, char delimiter) {
    Matcher mark = MARK.matcher(row);
    if (!mark.lookingAt() || mark.end() == row.length()) {
      return row;
    }
    boolean isName = delimiter != ' ' && row.substring(0, mark.end() + 1).indexOf(delimiter) >= 0;
    return isName ? row : row.substring(mark.end());
  }

  /** Whether a comment may also be an event with a bad first value, such as #NV or #101. */
  static boolean mayBeEvent(String comment, char delimiter, int width) {
    List<String> cells = FileLayout.cells(comment, delimiter);
    return cells.size() == width
        && width > 1
        && delimiter != ' '
        && !cells.get(0).strip().contains(" ")
        && cells.stream().skip(1).anyMatch(ValueColumns::isValue);
  }

  /** Whether a row below the header of a table of that width is a comment. */
  static boolean isComment(String row, char delimiter, int width, ValueColumns values) {
    if (!isMarked(row)) {
      return false;
    }
    if (values.columns().contains(0) || width == 1) {
      return values.columns().contains(0);
    }
    List<String> cells = FileLayout.cells(row, delimiter);
    return cells.size() == 1
        || (isPlainlyMarked(row)
            && (cells.size() != width || Cells.width(cells) == 1 || values.isHeadedBy(cells)));
  }
}
