package io.sluice.connectors.support;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Helps with the bytes of a message. */
public final class Payloads {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  /** Enough of an oversized message to recognise it by. */
  public static final int BEGINNING = 1024;

  private static final char REPLACEMENT = 0xFFFD;

  private Payloads() {}

  public static byte[] withoutByteOrderMark(byte[] payload) {
    int length = BYTE_ORDER_MARK.length;
    return payload.length >= length && Arrays.equals(payload, 0, length, BYTE_ORDER_MARK, 0, length)
        ? Arrays.copyOfRange(payload, length, payload.length)
        : payload;
  }

  /** The payload as text, without a byte order mark or the NULs that end a string in C. */
  public static String text(byte[] payload) {
    byte[] bytes = withoutByteOrderMark(payload);
    int end = bytes.length;
    while (end > 0 && bytes[end - 1] == 0) {
      end--;
    }
    String lenient = new String(bytes, 0, end, StandardCharsets.UTF_8);
    try {
      return lenient.indexOf(REPLACEMENT) < 0
          ? lenient
          : StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, end)).toString();
    } catch (CharacterCodingException e) {
      throw reject("The message is not text in UTF-8");
    }
  }

  /** Null if the bytes are not UTF-8. */
  public static @Nullable String strictText(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.UTF_8);
    boolean sound =
        text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(StandardCharsets.UTF_8), bytes);
    return sound ? text : null;
  }

  public static byte[] beginning(byte[] payload) {
    return Arrays.copyOf(payload, Math.min(payload.length, BEGINNING));
  }

  /** The reason for rejecting a message that is over the limit. */
  public static String tooLarge(int limit) {
    return "The message is larger than "
        + Units.SIZE.format(limit)
        + ", the limit of --max-message-size";
  }

  /** What a decoder throws to reject a message. */
  public static SluiceException reject(String reason) {
    return new SluiceException(ErrorCode.INVALID_VALUE, reason);
  }
}
