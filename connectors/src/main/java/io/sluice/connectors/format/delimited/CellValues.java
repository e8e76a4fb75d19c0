package io.sluice.connectors.format.delimited;

import io.sluice.core.convert.NonFinite;
import io.sluice.core.spi.TypeKind;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a cell as people and spreadsheets write it. */
record CellValues(Optional<Character> decimalSeparator) {
  private static final Set<String> NO_VALUE = Set.of("", "null", "na", "n/a", "#n/a", "\\n");
  private static final Pattern WHOLE = Pattern.compile("0|-?[1-9]\\d{0,18}");
  private static final Pattern FRACTION =
      Pattern.compile("-?(0|[1-9]\\d{0,18})(\\.\\d{1,30}([eE][-+]?\\d\\d?)?|[eE][-+]\\d\\d?)");

  /** A comma that cannot be grouping thousands. */
  private static final Pattern PLAINLY_DECIMAL_COMMA =
      Pattern.compile("[-+]?(0,\\d+|\\d{4,},\\d+|\\d+,(\\d\\d?|\\d{4,}))([eE][-+]?\\d+)?");

  private static final Pattern WITH_DECIMAL_COMMA =
      Pattern.compile("[-+]?(\\d+|[1-9]\\d{0,2}([. ]\\d{3}){1,12})(,\\d+)?([eE][-+]?\\d+)?");
  private static final Pattern WITH_DECIMAL_POINT =
      Pattern.compile("[-+]?[1-9]\\d{0,2}([, ]\\d{3}){1,12}(\\.\\d+)?");

  /** Groups set off by spaces can be read in only one way. */
  private static final Pattern WITH_SPACES =
      Pattern.compile("[-+]?[1-9]\\d{0,2}( \\d{3}){1,12}([.,]\\d+)?");

  static boolean isNoValue(String text) {
    return NO_VALUE.contains(text.toLowerCase(Locale.ROOT)) || NonFinite.isNaN(text);
  }

  /** The cell in the spelling that converts to the kind; null if it holds no value. */
  @Nullable String normalize(String cell, TypeKind kind, char delimiter) {
    if (kind == TypeKind.STRING) {
      return cell.isEmpty() ? null : cell;
    }
    String text = cell.strip();
    String lower = text.toLowerCase(Locale.ROOT);
    if (NO_VALUE.contains(lower) || (kind != TypeKind.FLOAT && NonFinite.isNaN(text))) {
      return null;
    }
    if (kind == TypeKind.BOOLEAN && (lower.equals("yes") || lower.equals("no"))) {
      return String.valueOf(lower.equals("yes"));
    }
    boolean numeric = kind.isInteger() || kind == TypeKind.FLOAT || kind == TypeKind.DECIMAL;
    return numeric ? numeral(text, delimiter) : text;
  }

  /** The value of a schemaless field. Digits that a number would lose, as in 007, stay text. */
  @Nullable Object infer(String cell, char delimiter) {
    String stripped = cell.strip();
    if (cell.isEmpty() || NonFinite.isNaN(stripped)) {
      return null;
    }
    String text = numeral(stripped, delimiter);
    // Outside the locales that write semicolons, 555 123 456 is more likely a telephone number.
    if (decimalSeparator.isEmpty()
        && delimiter != ';'
        && stripped.indexOf(' ') >= 0
        && text.indexOf('.') < 0) {
      return cell;
    }
    if (WHOLE.matcher(text).matches()) {
      BigInteger number = new BigInteger(text);
      return number.bitLength() < Long.SIZE ? (Object) number.longValue() : cell;
    }
    if (FRACTION.matcher(text).matches()) {
      return Double.valueOf(text);
    }
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Boolean.valueOf(text);
    }
    return cell;
  }

  private String numeral(String cell, char delimiter) {
    // Many locales write a true minus sign, and group digits by a space that does not break.
    String text = cell.replace('\u2212', '-').replace('\u00a0', ' ').replace('\u202f', ' ');
    if (decimalSeparator.isEmpty()) {
      if (text.indexOf(' ') >= 0 && WITH_SPACES.matcher(text).matches()) {
        return text.replace(" ", "").replace(',', '.');
      }
      boolean decimalComma =
          delimiter != ','
              && text.indexOf(',') >= 0
              && PLAINLY_DECIMAL_COMMA.matcher(text).matches();
      return decimalComma ? text.replace(',', '.') : text;
    }
    if (decimalSeparator.get() == ',') {
      return WITH_DECIMAL_COMMA.matcher(text).matches()
          ? text.replace(".", "").replace(" ", "").replace(',', '.')
          : text;
    }
    return WITH_DECIMAL_POINT.matcher(text).matches()
        ? text.replace(",", "").replace(" ", "")
        : text;
  }
}
