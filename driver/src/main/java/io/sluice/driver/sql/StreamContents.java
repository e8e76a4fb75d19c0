package io.sluice.driver.sql;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Reads a parameter that is given as a stream, up to a length. */
final class StreamContents {
  private StreamContents() {}

  static byte @Nullable [] bytes(@Nullable InputStream stream, long length) throws SQLException {
    Arguments.checkNotNegative(length, "The length");
    try {
      return stream == null ? null : stream.readNBytes(StatementOptions.saturate(length));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  static @Nullable String ascii(@Nullable InputStream stream, long length) throws SQLException {
    byte[] bytes = bytes(stream, length);
    return bytes == null ? null : new String(bytes, StandardCharsets.US_ASCII);
  }

  static @Nullable String text(@Nullable Reader reader, long length) throws SQLException {
    Arguments.checkNotNegative(length, "The length");
    if (reader == null) {
      return null;
    }
    StringWriter text = new StringWriter();
    try {
      reader.transferTo(text);
    } catch (IOException e) {
      throw unreadable(e);
    }
    return text.getBuffer().substring(0, (int) Math.min(length, text.getBuffer().length()));
  }

  private static SQLException unreadable(IOException cause) {
    return SqlState.INVALID_VALUE.exception(
        "The parameter's stream cannot be read: " + cause.getMessage(), cause);
  }
}
