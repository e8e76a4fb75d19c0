package io.sluice.connectors.sink.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.support.PayloadWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends lines to a file. It opens the file for each write, so that it may be rotated. */
record FileAppender(
    FilesDirectory directory, Path path, Encoder encoder, Function<Path, Lock> locks)
    implements PayloadWriter.Transport {
  private static final Logger LOG = LoggerFactory.getLogger(FileAppender.class);

  @Override
  public List<String> send(List<byte[]> lines) throws InterruptedException {
    try {
      Path real = directory.prepare(path);
      if (Files.exists(real) && !Files.isRegularFile(real)) {
        throw new IOException("it is not a regular file");
      }
      Lock lock = locks.apply(real);
      lock.lockInterruptibly();
      try {
        append(real, lines);
      } finally {
        lock.unlock();
      }
      return List.of();
    } catch (IOException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      throw new SluiceException(
          ErrorCode.SOURCE_UNAVAILABLE,
          "Cannot write the file %s: %s"
              .formatted(
                  directory.nameOf(path),
                  e instanceof AccessDeniedException ? "permission is denied" : e.getMessage()),
          e);
    }
  }

  private void append(Path real, List<byte[]> lines) throws IOException {
    try (FileChannel file = FileChannel.open(real, CREATE, READ, WRITE, NOFOLLOW_LINKS)) {
      long size = file.size();
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      text.write(lead(file, size));
      for (byte[] line : lines) {
        text.write(line);
        text.write('\n');
      }
      try {
        text.writeTo(Channels.newOutputStream(file.position(size)));
        file.force(false);
      } catch (IOException e) {
        file.truncate(size);
        throw e;
      }
      if (size == 0) {
        forceEntry(real);
      }
    }
  }

  /** What must come between the file's content and the next row. */
  private byte[] lead(FileChannel file, long size) throws IOException {
    if (encoder.header().isPresent()) {
      byte[] header = encoder.header().get();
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
                .formatted(directory.nameOf(path), new String(header, StandardCharsets.UTF_8)));
      }
    }
    if (size == 0 || from(file, size - 1).read() == '\n') {
      return new byte[0];
    }
    LOG.warn("The last line of {} is unfinished, and is ended as it is", directory.nameOf(path));
    boolean quoted = encoder.contentType().startsWith("text/csv") && endsInQuotes(from(file, 0));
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

  private static InputStream from(FileChannel file, long position) throws IOException {
    return Channels.newInputStream(file.position(position));
  }

  private static void forceEntry(Path file) {
    try (FileChannel parent = FileChannel.open(file.resolveSibling("."), READ)) {
      parent.force(true);
    } catch (IOException e) {
      LOG.debug("This system cannot force a directory to disk", e);
    }
  }
}
