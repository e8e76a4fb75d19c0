package io.sluice.connectors.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.sluice.connectors.support.Payloads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Feeds message after message to one parser, since making a parser costs about as much as reading a
 * small message. A parser that was not left exactly at the end of a message is replaced.
 */
final class MessageParser {
  /** A parser remembers every name that it meets, so it is replaced after this much input. */
  private static final int LIFETIME_BYTES = 1 << 20;

  private static final byte[] NOTHING = {};

  private final JsonFactory factory;
  private final Feed feed = new Feed();
  private @Nullable JsonParser parser;
  private boolean finished;
  private byte[] json = NOTHING;
  private int end;

  /** How many bytes the parser had been given before the current message. */
  private long start;

  MessageParser(JsonFactory factory) {
    this.factory = factory;
  }

  /** A parser whose next token is the first of the payload. */
  JsonParser begin(byte[] payload) throws IOException {
    start += end;
    if (parser == null || !finished || start > LIFETIME_BYTES) {
      if (parser != null) {
        parser.close();
      }
      parser = factory.createParser(feed);
      start = 0;
    }
    finished = false;
    json = Payloads.withoutByteOrderMark(payload);
    end = json.length;
    while (end > 0 && isSpace(json[end - 1])) {
      end--;
    }
    feed.position = 0;
    return parser;
  }

  /** How many bytes of the message have been read. */
  int offset() {
    return (int) (requireNonNull(parser).currentLocation().getByteOffset() - start);
  }

  /** The message from the offset up to what has been read. */
  String textFrom(int offset) {
    return new String(json, offset, offset() - offset, StandardCharsets.UTF_8);
  }

  /** Whether the value that has just been read was all of the message. */
  boolean finish() {
    finished = offset() == end;
    json = NOTHING;
    return finished;
  }

  private static boolean isSpace(byte character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
  }

  private final class Feed extends InputStream {
    private int position;

    @Override
    public int read() {
      return position < end ? json[position++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      int count = Math.min(length, end - position);
      System.arraycopy(json, position, target, offset, count);
      position += count;
      return count == 0 ? -1 : count;
    }
  }
}
