package io.sluice.connectors.format.influx;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import java.math.BigInteger;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Parses lines of {@code measurement,tag=value field=value time}. */
final class LineProtocol {
  private static final int SHOWN = 80;
  private static final Converter NUMBERS = new Converter(Times.DEFAULT, Set.of());

  private final String text;
  private int at;
  private int lineStart;

  /**
   * Lines before this index were inside quotes in a line that failed, and are not read so again.
   */
  private int misquotedUntil;

  LineProtocol(String text) {
    this.text = text;
  }

  /** Skips empty lines and comments. */
  boolean hasNext() {
    while (at < text.length()) {
      if (text.charAt(at) == '#') {
        at = endOfLine(at);
      } else if (text.charAt(at) <= ' ') {
        at++;
      } else {
        return true;
      }
    }
    return false;
  }

  /**
   * Puts the measurement, tags and fields of a line into the row, and gives its time.
   *
   * @throws SluiceException if the line is wrong, which is then passed
   */
  OptionalLong next(Map<String, Object> row) {
    lineStart = at;
    String measurement = word(false);
    if (measurement.isEmpty()) {
      throw wrong("it has no measurement");
    }
    row.put("measurement", measurement);
    while (skip(',')) {
      put(row, key(), word(false));
    }
    if (!skipSpaces() || atEndOfLine()) {
      throw wrong("it has no fields");
    }
    do {
      String key = key();
      put(row, key, skip('"') ? quoted() : scalar(key, word(false)));
    } while (skip(','));
    OptionalLong time =
        skipSpaces() && !atEndOfLine() ? OptionalLong.of(time(word(false))) : OptionalLong.empty();
    skipSpaces();
    if (!atEndOfLine()) {
      throw wrong("it goes on after its fields and time");
    }
    return time;
  }

  /** A field may be named as a tag is, and then gets a suffix, as in InfluxDB's results. */
  private void put(Map<String, Object> row, String key, Object value) {
    if (row.putIfAbsent(key, value) != null && row.putIfAbsent(key + "_1", value) != null) {
      throw wrong("it has the key " + shown(key) + " too often");
    }
  }

  private String key() {
    String key = word(true);
    if (key.isEmpty() || !skip('=')) {
      throw wrong(
          "it has %s where key=value belongs; put \\ before a space or comma in a name or tag"
              .formatted(shown(key)));
    }
    return key;
  }

  /** Up to a comma or space that is not escaped, or for a key an equals sign. */
  private String word(boolean isKey) {
    int start = at;
    boolean escaped = false;
    for (; !atEndOfLine(); at++) {
      char next = text.charAt(at);
      if (next == '\\' && at + 1 < text.length() && ", =".indexOf(text.charAt(at + 1)) >= 0) {
        escaped = true;
        at++;
      } else if (next == ',' || next == ' ' || (isKey && next == '=')) {
        break;
      }
    }
    String word = text.substring(start, at);
    return escaped ? word.replace("\\,", ",").replace("\\ ", " ").replace("\\=", "=") : word;
  }

  private String quoted() {
    StringBuilder value = new StringBuilder();
    while (!skip('"')) {
      if (at == text.length() || (at < misquotedUntil && text.charAt(at) == '\n')) {
        throw wrong("a quote is not closed");
      }
      if (text.startsWith("\\\"", at) || text.startsWith("\\\\", at)) {
        at++;
      }
      value.append(text.charAt(at++));
    }
    return value.toString();
  }

  private Object scalar(String key, String word) {
    switch (word) {
      case "t", "T", "true", "True", "TRUE" -> {
        return true;
      }
      case "f", "F", "false", "False", "FALSE" -> {
        return false;
      }
      default -> {
        try {
          return number(word);
        } catch (NumberFormatException | Mismatch e) {
          throw wrong(
              "%s of the field %s is no number, boolean or text in double quotes"
                  .formatted(shown(word), shown(key)));
        }
      }
    }
  }

  private static Object number(String word) {
    if (word.endsWith("i")) {
      return Long.parseLong(word, 0, word.length() - 1, 10);
    }
    if (word.endsWith("u")) {
      long bits = Long.parseUnsignedLong(word, 0, word.length() - 1, 10);
      return bits < 0 ? new BigInteger(Long.toUnsignedString(bits)) : (Object) bits;
    }
    return requireNonNull(NUMBERS.convert(word, DataType.FLOAT));
  }

  private long time(String word) {
    try {
      return Long.parseLong(word);
    } catch (NumberFormatException e) {
      throw wrong("its time %s is no whole number".formatted(shown(word)));
    }
  }

  private boolean skip(char expected) {
    boolean found = at < text.length() && text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }

  private boolean skipSpaces() {
    int start = at;
    while (at < text.length() && (text.charAt(at) == ' ' || text.charAt(at) == '\t')) {
      at++;
    }
    return at > start;
  }

  private boolean atEndOfLine() {
    return at == text.length() || isLineBreak(text.charAt(at));
  }

  private int endOfLine(int from) {
    int end = from;
    while (end < text.length() && !isLineBreak(text.charAt(end))) {
      end++;
    }
    return end;
  }

  private static boolean isLineBreak(char character) {
    return character == '\n' || character == '\r' || character == 0;
  }

  private SluiceException wrong(String cause) {
    misquotedUntil = Math.max(misquotedUntil, at);
    at = endOfLine(lineStart);
    return Payloads.reject(
        "The line %s is not in line protocol: %s"
            .formatted(shown(text.substring(lineStart, at)), cause));
  }

  private static String shown(String part) {
    return "'" + (part.length() > SHOWN ? part.substring(0, SHOWN) + "..." : part) + "'";
  }
}
