package io.sluice.gateway.shell;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Text to run, read as it arrives, so that a pipe may stay open between statements. */
public final class Script implements AutoCloseable {
  private final Optional<String> name;
  private final Reader reader;

  private Script(Optional<String> name, Reader reader) {
    this.name = name;
    this.reader = new BufferedReader(reader);
  }

  public static Script of(String text) {
    return new Script(Optional.empty(), new StringReader(text));
  }

  public static Script of(Path file) {
    try {
      return of(file.toString(), new FileInputStream(file.toFile()));
    } catch (FileNotFoundException e) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, "Cannot read " + e.getMessage(), e);
    }
  }

  /** UTF-8, or UTF-16 where a byte order mark says so. */
  public static Script of(String name, InputStream bytes) {
    try {
      BOMInputStream input =
          BOMInputStream.builder()
              .setInputStream(bytes)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      Charset charset =
          input.hasBOM() ? Charset.forName(input.getBOMCharsetName()) : StandardCharsets.UTF_8;
      return new Script(Optional.of(name), new InputStreamReader(input, charset.newDecoder()));
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  /** The next line with its line end, which may be part of a string; empty at the end. */
  String nextLine() {
    StringBuilder line = new StringBuilder();
    try {
      for (int c = reader.read(); c >= 0; c = reader.read()) {
        line.append((char) c);
        if (c == '\n') {
          break;
        }
      }
    } catch (IOException e) {
      throw unreadable(name.orElseThrow(), e);
    }
    return line.toString();
  }

  /** What an error about the statement that starts on this line begins with. */
  String place(int line) {
    return name.map(text -> "%s, statement at line %d: ".formatted(text, line)).orElse("");
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private static SluiceException unreadable(String name, IOException cause) {
    String reason =
        cause instanceof CharacterCodingException
            ? "it is not UTF-8. Save it as UTF-8"
            : cause.getMessage();
    return new SluiceException(
        ErrorCode.INVALID_VALUE, "Cannot read " + name + ": " + reason, cause);
  }
}
