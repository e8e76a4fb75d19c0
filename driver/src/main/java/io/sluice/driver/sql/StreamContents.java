package io.sluice.driver.sql;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.sql.SQLXML;
import org.jspecify.annotations.Nullable;

/** Reads a parameter that is given as a stream or a large object. */
final class StreamContents {
  /** In place of a length. */
  static final long TO_THE_END = Long.MAX_VALUE;

  private static final int CHUNK = 8_192;

  private StreamContents() {}

  /** The text or bytes that the value stands for, or else the value itself. */
  static @Nullable Object of(@Nullable Object value) throws SQLException {
    if (value instanceof InputStream stream) {
      return bytes(stream, TO_THE_END);
    }
    if (value instanceof Reader reader) {
      return text(reader, TO_THE_END);
    }
    if (value instanceof Blob blob) {
      return bytes(blob.getBinaryStream(), TO_THE_END);
    }
    if (value instanceof Clob clob) {
      return text(clob.getCharacterStream(), TO_THE_END);
    }
    if (value instanceof SQLXML xml) {
      return xml.getString();
    }
    return value instanceof URL ? value.toString() : value;
  }

  static byte @Nullable [] bytes(@Nullable InputStream stream, long length) throws SQLException {
    if (stream == null) {
      return null;
    }
    Arguments.checkNotNegative(length, "The length");
    try {
      byte[] bytes = stream.readNBytes(StatementOptions.saturate(length));
      checkLength(bytes.length, length);
      return bytes;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  static @Nullable String ascii(@Nullable InputStream stream, long length) throws SQLException {
    byte[] bytes = bytes(stream, length);
    return bytes == null ? null : new String(bytes, StandardCharsets.US_ASCII);
  }

  static @Nullable String text(@Nullable Reader reader, long length) throws SQLException {
    if (reader == null) {
      return null;
    }
    Arguments.checkNotNegative(length, "The length");
    StringBuilder text = new StringBuilder();
    char[] chunk = new char[CHUNK];
    try {
      for (int read = 0; read >= 0 && text.length() < length; ) {
        read = reader.read(chunk, 0, (int) Math.min(CHUNK, length - text.length()));
        text.append(chunk, 0, Math.max(0, read));
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    checkLength(text.length(), length);
    return text.toString();
  }

  private static void checkLength(int read, long promised) throws SQLException {
    if (read < promised && promised != TO_THE_END) {
      throw SqlState.INVALID_VALUE.exception(
          "The parameter's stream ended after %d, but its length was given as %d"
              .formatted(read, promised));
    }
  }

  private static SQLException unreadable(IOException cause) {
    return SqlState.INVALID_VALUE.exception(
        "The parameter's stream cannot be read: " + cause.getMessage(), cause);
  }
}
