package io.sluice.connectors.format.delimited;

import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Splitter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;

/** A logger's file that came as one message, and is cut into rows as a file is. */
record SentFile(String content, SentFile.RowDecoder decoder, RowWriter writer)
    implements Splitter.Input {
  /** Decodes a header with one row. */
  @FunctionalInterface
  interface RowDecoder {
    void decode(String text) throws IOException;
  }

  private static final Pattern MARKED_LINE = Pattern.compile("^\\h*+(#|//|%)", Pattern.MULTILINE);

  /** Whether it may have comments, or units under its header. Most messages have neither. */
  static boolean seemsOne(String text, char delimiter) {
    List<String> lines = text.lines().limit(3).toList();
    return lines.size() == 3
        && (MARKED_LINE.matcher(text).find()
            || FileLayout.cells(lines.get(1), delimiter).stream()
                .noneMatch(cell -> ValueColumns.isValue(cell) && !cell.equals("1")));
  }

  void read(Dialect dialect) throws IOException {
    try {
      new DelimitedSplitter(dialect, this, content.length()).split();
    } catch (InterruptedException e) {
      throw new IllegalStateException("Nothing here waits", e);
    }
  }

  @Override
  public InputStream bytes() {
    return new ByteArrayInputStream(content.getBytes(StandardCharsets.UTF_8));
  }

  @Override
  public Reader text() {
    return new StringReader(content);
  }

  @Override
  public void emit(byte[] payload, long line) {
    emit(new String(payload, StandardCharsets.UTF_8), line);
  }

  @Override
  public void emit(String payload, long line) {
    try {
      decoder.decode(payload);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void reject(String reason, String text, long line) {
    writer.rejectPart("line " + line + ": " + reason);
  }
}
