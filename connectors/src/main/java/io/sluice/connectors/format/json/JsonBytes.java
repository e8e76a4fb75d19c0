package io.sluice.connectors.format.json;

import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.NonFinite;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;

/** Looks at the bytes of a message around and between the values that the parser reads. */
final class JsonBytes {
  private static final int LONGEST_NON_FINITE = "-Infinity".length();

  private JsonBytes() {}

  /** A NUL counts as space, since programs in C send the one that ends their string. */
  static int afterSpace(byte[] json, int from) {
    int index = from;
    while (index < json.length && isSpace(json[index])) {
      index++;
    }
    return index;
  }

  /** Whether an object begins there, or an array that is empty or begins with one. */
  static boolean startsEvents(byte[] json, int start) {
    if (start < json.length && json[start] == '[') {
      int element = afterSpace(json, start + 1);
      return element == json.length || json[element] == '{' || json[element] == ']';
    }
    return start < json.length && json[start] == '{';
  }

  /**
   * Where the next value begins. Other text on a value's line may be a part of it that was lost.
   */
  static int nextValue(byte[] json, int end) {
    int next = afterSpace(json, end);
    if (next == json.length || startsEvents(json, next)) {
      return next;
    }
    for (int index = end; index < next; index++) {
      if (isBreak(json[index])) {
        return next;
      }
    }
    throw Payloads.reject(
        "More follows a JSON value; send several events as lines or as one array");
  }

  /**
   * Where the next line with an object begins after a broken value, or else the end.
   *
   * @param inLines whether the message is known to hold several values; if not, an object where a
   *     value may stand is taken for a part of the broken one
   */
  static int nextLine(byte[] json, int start, boolean inLines) {
    byte last = json[start];
    for (int index = start + 1; index < json.length; index++) {
      if (json[index] == '{' && isBreak(json[index - 1]) && (inLines || ":,[".indexOf(last) < 0)) {
        return index;
      }
      last = isSpace(json[index]) ? last : json[index];
    }
    return json.length;
  }

  /**
   * The message with each bare NaN or infinity from the start on as a string, which is how a sink
   * writes it. Jackson's own option knows neither C's {@code nan} nor {@code inf}, and would leave
   * a schemaless stream with documents that are not JSON.
   */
  static byte[] withNonFiniteAsJson(byte[] json, int start, boolean nanIsNull) {
    ByteArrayOutputStream mended = new ByteArrayOutputStream(json.length);
    int copied = 0;
    byte last = 0;
    for (int index = start; index < json.length; ) {
      int end = json[index] == '"' ? afterString(json, index) : afterWord(json, index);
      if (":,[".indexOf(last) >= 0 && end - index > 1 && end - index <= LONGEST_NON_FINITE) {
        String word = new String(json, index, end - index, StandardCharsets.US_ASCII);
        if (NonFinite.isSpelled(word)) {
          double value = NonFinite.parse(word);
          String written = nanIsNull && Double.isNaN(value) ? "null" : "\"" + value + "\"";
          mended.write(json, copied, index - copied);
          mended.writeBytes(written.getBytes(StandardCharsets.US_ASCII));
          copied = end;
        }
      }
      last = isSpace(json[index]) ? last : json[index];
      index = end;
    }
    mended.write(json, copied, json.length - copied);
    return mended.toByteArray();
  }

  private static int afterString(byte[] json, int quote) {
    int index = quote + 1;
    while (index < json.length && json[index] != '"' && !isBreak(json[index])) {
      index += json[index] == '\\' ? 2 : 1;
    }
    return Math.min(index + 1, json.length);
  }

  /** The end of the letters and signs that start there; past one byte at least. */
  private static int afterWord(byte[] json, int start) {
    int index = start;
    while (index < json.length
        && (Character.isLetter(json[index]) || json[index] == '-' || json[index] == '+')) {
      index++;
    }
    return Math.max(index, start + 1);
  }

  private static boolean isSpace(byte character) {
    return character == ' ' || character == '\t' || character == 0 || isBreak(character);
  }

  private static boolean isBreak(byte character) {
    return character == '\n' || character == '\r';
  }
}
