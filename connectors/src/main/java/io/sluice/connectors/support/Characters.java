package io.sluice.connectors.support;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Reads text by character or by line, counts its lines, and never waits for more than it needs. */
public final class Characters {
  public static final int END = -1;

  private final Reader reader;
  private final char[] buffer = new char[8192];
  private int position;
  private int size;
  private boolean afterCarriageReturn;
  private long line = 1;

  public Characters(Reader reader) {
    this.reader = reader;
  }

  /** The line of the next character. */
  public long line() {
    return line;
  }

  /** The next character, left unread. Every kind of line break is {@code '\n'}. */
  public int peek() throws IOException {
    while (position < size || fill()) {
      if (!skipSecondHalfOfBreak()) {
        return buffer[position] == '\r' ? '\n' : buffer[position];
      }
    }
    return END;
  }

  public int read() throws IOException {
    int next = peek();
    if (next != END) {
      afterCarriageReturn = buffer[position++] == '\r';
      if (next == '\n') {
        line++;
      }
    }
    return next;
  }

  /** The next line, cut off one character past the limit; null at the end. */
  public @Nullable String readLine(int limit) throws IOException {
    if (peek() == END) {
      return null;
    }
    int start = position;
    int end = start;
    while (end < size && buffer[end] != '\n' && buffer[end] != '\r') {
      end++;
    }
    position = end;
    String buffered = new String(buffer, start, (int) Math.min(end - start, limit + 1L));
    if (end < size) {
      read();
      return buffered;
    }
    StringBuilder text = new StringBuilder(buffered);
    for (int next = read(); next != '\n' && next != END; next = read()) {
      if (text.length() <= limit) {
        text.append((char) next);
      }
    }
    return text.toString();
  }

  /** Whether a whole line, or a great deal of one, can be read without waiting. */
  public boolean isLineReady() throws IOException {
    while (!holdsLineBreak() && size - position < buffer.length) {
      if (!reader.ready() || !fill()) {
        return false;
      }
    }
    return true;
  }

  private boolean holdsLineBreak() {
    for (int i = position; i < size; i++) {
      if (buffer[i] == '\r' || (buffer[i] == '\n' && !(afterCarriageReturn && i == position))) {
        return true;
      }
    }
    return false;
  }

  private boolean skipSecondHalfOfBreak() {
    boolean skip = afterCarriageReturn && buffer[position] == '\n';
    afterCarriageReturn = false;
    if (skip) {
      position++;
    }
    return skip;
  }

  private boolean fill() throws IOException {
    size -= position;
    System.arraycopy(buffer, position, buffer, 0, size);
    position = 0;
    int count = reader.read(buffer, size, buffer.length - size);
    size += Math.max(count, 0);
    return count > 0;
  }
}
