package io.sluice.connectors.intake;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.sluice.connectors.support.Payloads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Locale;

/** What an error shows of a message: all of a short one, and of a long one the part at fault. */
public final class Excerpts {
  /** In place of an event's number, if the fault is the whole message's. */
  static final int ANY_EVENT = -1;

  private static final int MOST_BYTES = 1000;

  /** So much of an event's beginning is kept, as it tends to name the device. */
  private static final int HEAD_BYTES = 300;

  private static final int BYTES_BEFORE_FAULT = 200;

  /** With more than one in so many bytes that are no text, a message is binary. */
  private static final int BYTES_PER_ESCAPE = 20;

  private static final String CUT = "...";
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private final byte[] payload;
  private final String reason;
  private int eventStart;
  private int fault;

  private Excerpts(byte[] payload, String reason) {
    this.payload = payload;
    this.reason = reason.toLowerCase(Locale.ROOT);
  }

  /** The beginning of a message. */
  public static String of(byte[] payload) {
    return new Excerpts(payload, "").show();
  }

  /**
   * The part of a message that a reason is about.
   *
   * @param event which of the message's events, from 0
   * @param reason names a field as {@code Mismatch} does, if one is at fault
   */
  static String of(byte[] payload, int event, String reason) {
    Excerpts excerpt = new Excerpts(payload, reason);
    if (payload.length > Payloads.BEGINNING) {
      excerpt.locate(event);
    }
    return excerpt.show();
  }

  private String show() {
    int end = payload.length;
    int start = eventStart;
    String before = start > 0 ? CUT : "";
    if (fault - start > MOST_BYTES - BYTES_BEFORE_FAULT) {
      before += text(start, start + HEAD_BYTES) + CUT;
      start = fault - BYTES_BEFORE_FAULT;
      end = Math.min(end, start + MOST_BYTES - HEAD_BYTES);
    }
    end = Math.min(end, start + MOST_BYTES);
    return before + text(start, end) + (end < payload.length ? CUT : "");
  }

  private void locate(int event) {
    try (JsonParser json = JSON.createParser(payload)) {
      JsonToken first = json.nextToken();
      if (first == JsonToken.START_OBJECT || first == JsonToken.START_ARRAY) {
        locateInJson(json, event);
        return;
      }
    } catch (IOException notJson) {
      // Its events are taken to be its lines.
    }
    for (int at = 0, line = 0; at < payload.length - 1 && line < event; at++) {
      if (payload[at] == '\n') {
        line++;
        eventStart = at + 1;
      }
    }
  }

  private void locateInJson(JsonParser json, int event) {
    try {
      int number = 0;
      for (JsonToken token = json.currentToken(); token != null; token = json.nextToken()) {
        if (token == JsonToken.START_OBJECT && event != ANY_EVENT && number++ < event) {
          json.skipChildren();
        } else if (token == JsonToken.START_OBJECT) {
          int start = offset(json);
          if (findField(json, "field ") || event != ANY_EVENT) {
            eventStart = event > 0 || fault > 0 ? start : 0;
            return;
          }
        }
      }
    } catch (IOException malformed) {
      fault = Math.min(payload.length, (int) json.currentLocation().getByteOffset());
    }
  }

  /** Reads the object or array that begins here, up to the value that the reason names. */
  private boolean findField(JsonParser json, String path) throws IOException {
    boolean inArray = json.currentToken() == JsonToken.START_ARRAY;
    String dot = path.endsWith(" ") ? "" : ".";
    for (int index = 1; !json.nextValue().isStructEnd(); index++) {
      String inner =
          path + (inArray ? "[" + index + "]" : dot + json.currentName().toLowerCase(Locale.ROOT));
      if (reason.contains(inner + ":")) {
        fault = offset(json);
        return true;
      }
      if (!json.currentToken().isStructStart() || !reason.contains(inner)) {
        json.skipChildren();
      } else if (findField(json, inner)) {
        return true;
      }
    }
    return false;
  }

  private static int offset(JsonParser json) {
    return Math.max(0, (int) json.currentTokenLocation().getByteOffset());
  }

  /** Text with an escape for each stray byte, or else all in hex. */
  private String text(int from, int to) {
    ByteBuffer bytes =
        ByteBuffer.wrap(payload, letterStart(from), letterStart(to) - letterStart(from));
    CharsetDecoder utf8 = StandardCharsets.UTF_8.newDecoder();
    CharBuffer letters = CharBuffer.allocate(bytes.remaining());
    StringBuilder text = new StringBuilder();
    int escapes = 0;
    while (bytes.hasRemaining()) {
      boolean stray = utf8.reset().decode(bytes, letters.clear(), true).isError();
      for (letters.flip(); letters.hasRemaining(); ) {
        char letter = letters.get();
        boolean control = letter < ' ' && "\t\r\n".indexOf(letter) < 0;
        escapes += control ? 1 : 0;
        text.append(control ? escape((byte) letter) : letter);
      }
      if (stray) {
        escapes++;
        text.append(escape(bytes.get()));
      }
    }
    return escapes * BYTES_PER_ESCAPE > to - from
        ? "0x" + HexFormat.of().formatHex(payload, from, to)
        : text.toString();
  }

  /** Keeps a cut from splitting a letter. */
  private int letterStart(int cut) {
    int at = cut;
    while (at > 0 && at > cut - 3 && at < payload.length && (payload[at] & 0xC0) == 0x80) {
      at--;
    }
    return at;
  }

  private static String escape(byte stray) {
    return "\\x" + HexFormat.of().toHexDigits(stray);
  }
}
