package io.sluice.connectors.sink.file;

import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a file of lines needs beside its rows.
 *
 * @param header empty if it has none
 */
@SuppressWarnings("ArrayRecordComponent")
record LineFormat(byte[] header, boolean isDelimited) {
  static final LineFormat PLAIN = new LineFormat(new byte[0], false);
  private static final Logger LOG = LoggerFactory.getLogger(LineFormat.class);

  static LineFormat of(Encoder encoder) {
    return new LineFormat(
        encoder.header().orElse(PLAIN.header), encoder.contentType().startsWith("text/csv"));
  }

  /** What must come between the file's content and the next row. */
  byte[] lead(FileChannel file, long size, String name) throws IOException {
    if (header.length > 0) {
      byte[] line = Arrays.copyOf(header, header.length + 1);
      line[header.length] = '\n';
      byte[] start = Payloads.withoutByteOrderMark(from(file, 0).readNBytes(line.length + 3));
      int same = Arrays.mismatch(start, line);
      if (same == start.length) {
        return Arrays.copyOfRange(line, same, line.length);
      }
      if (same >= 0 && same < line.length && !(same == header.length && start[same] == '\r')) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The file %s does not start with this query's header, %s; move the file away, or write to another"
                .formatted(name, new String(header, StandardCharsets.UTF_8)));
      }
    }
    if (size == 0 || from(file, size - 1).read() == '\n') {
      return new byte[0];
    }
    LOG.warn("The last line of {} is unfinished, and is ended as it is", name);
    boolean quoted = isDelimited && endsInQuotes(from(file, 0));
    return quoted ? new byte[] {'"', '\n'} : new byte[] {'\n'};
  }

  private static boolean endsInQuotes(InputStream bytes) throws IOException {
    InputStream text = new BufferedInputStream(bytes);
    boolean quoted = false;
    int last = '\n';
    for (int next = text.read(); next >= 0; next = text.read()) {
      // A sign for inches, which another writer may have left, opens nothing.
      if (next == '"' && (quoted || !Character.isLetterOrDigit(last))) {
        quoted = !quoted;
      }
      last = next;
    }
    return quoted;
  }

  static InputStream from(FileChannel file, long position) throws IOException {
    return Channels.newInputStream(file.position(position));
  }
}
