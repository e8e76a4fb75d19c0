package io.sluice.connectors.format.delimited;

import java.util.regex.Pattern;

/** Keeps a spreadsheet from running text as a formula, in a way that can be undone. */
final class Formulas {
  // Apostrophes are counted in, so that text which already starts with one reads back whole.
  private static final Pattern START = Pattern.compile("'*+ *+[-=+@\\t\\r\\n]");

  /** A number, or a lone sign as in the column _op. */
  private static final Pattern HARMLESS = Pattern.compile("[-+](\\d++(\\.\\d++)?)?");

  private Formulas() {}

  static String escape(String text) {
    return needsEscape(text) ? "'" + text : text;
  }

  static String unescape(String cell) {
    return cell.startsWith("'") && needsEscape(cell.substring(1)) ? cell.substring(1) : cell;
  }

  private static boolean needsEscape(String text) {
    return START.matcher(text).lookingAt() && !HARMLESS.matcher(text).matches();
  }
}
