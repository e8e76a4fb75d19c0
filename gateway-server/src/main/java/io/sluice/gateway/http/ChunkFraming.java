package io.sluice.gateway.http;

import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.BadMessageException;

/**
 * Holds one chunked body to the grammar of RFC 9112, section 7.1. Jetty 9.4 takes more than that,
 * and could then end a request elsewhere than a proxy does.
 */
final class ChunkFraming {
  private static final int LONGEST_LINE = 8_192;
  private static final String TOKEN = "[-!#$%&'*+.^_`|~0-9A-Za-z]++";
  private static final String BLANKS = "[ \\t]*+";
  private static final String TEXT = "[\\t -~\\x80-\\xFF]";
  private static final String QUOTED = "\"(?:[" + TEXT + "&&[^\"\\\\]]|\\\\" + TEXT + ")*+\"";
  private static final String VALUE = BLANKS + "=" + BLANKS + "(?:" + TOKEN + "|" + QUOTED + ")";
  private static final String EXTENSION = BLANKS + ";" + BLANKS + TOKEN + "(?:" + VALUE + ")?+";

  /** The kinds of line around the data. */
  private enum Line {
    SIZE(
        "(\\p{XDigit}{1,15}+)(?:" + EXTENSION + ")*+" + BLANKS + "\r\n",
        "a chunk must begin with its size in hexadecimal, any extensions, and CRLF"),
    END_OF_DATA("\r\n", "CRLF must follow as many bytes as a chunk's size says"),
    TRAILER(
        "(" + TOKEN + ":" + TEXT + "*+)?\r\n",
        "the last chunk must be followed by any trailer fields and an empty line, each with CRLF");

    private final Pattern form;
    private final String rule;

    Line(String form, String rule) {
      this.form = Pattern.compile(form);
      this.rule = rule;
    }
  }

  private final StringBuilder line = new StringBuilder();
  private Line expected = Line.SIZE;
  private long dataLeft;
  private boolean ended;

  /**
   * Checks the next bytes, as far as the body goes, and leaves the buffer's position.
   *
   * @return the index after the last byte that it has checked
   * @throws BadMessageException at the first line that is malformed
   */
  int check(ByteBuffer bytes, int from) {
    int next = from;
    while (!ended && next < bytes.limit()) {
      if (dataLeft > 0) {
        int skipped = (int) Math.min(dataLeft, bytes.limit() - next);
        dataLeft -= skipped;
        next += skipped;
      } else {
        take((char) Byte.toUnsignedInt(bytes.get(next++)));
      }
    }
    return next;
  }

  private void take(char character) {
    line.append(character);
    if (line.length() > LONGEST_LINE) {
      throw malformed("a line around its data is longer than " + LONGEST_LINE + " bytes");
    }
    if (character != '\n') {
      return;
    }
    Matcher parts = expected.form.matcher(line);
    if (!parts.matches()) {
      throw malformed(expected.rule);
    }
    switch (expected) {
      case SIZE -> {
        dataLeft = Long.parseLong(parts.group(1), 16);
        expected = dataLeft == 0 ? Line.TRAILER : Line.END_OF_DATA;
      }
      case END_OF_DATA -> expected = Line.SIZE;
      case TRAILER -> ended = parts.group(1) == null;
    }
    line.setLength(0);
  }

  private static BadMessageException malformed(String rule) {
    return new BadMessageException("The chunked body is malformed: " + rule);
  }
}
