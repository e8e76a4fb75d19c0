package io.sluice.connectors.source.file;

import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.connectors.secret.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The bytes of a file. If it is followed, they end only when it is replaced or cut short. */
final class GrowingFile extends InputStream {
  private static final long POLL_MILLIS = 50;

  private final Path path;
  private final boolean follow;
  private final @Nullable Object identity;
  private final FileChannel channel;
  private final CRC32C checksum = new CRC32C();
  private long bytesRead;
  private boolean ended;

  GrowingFile(FilesDirectory directory, Path path, boolean follow) throws IOException {
    this.path = path;
    this.follow = follow;
    Path real = directory.resolve(path);
    BasicFileAttributes attributes = Files.readAttributes(real, BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      throw new IOException("it is not a regular file");
    }
    this.identity = attributes.fileKey();
    this.channel = FileChannel.open(real, LinkOption.NOFOLLOW_LINKS);
    try {
      if (PrivateFiles.isDatabase(channel)) {
        throw new IOException(PrivateFiles.IN_DATA_DIRECTORY);
      }
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  long bytesRead() {
    return bytesRead;
  }

  /** Of all bytes that were read. */
  long checksum() {
    return checksum.getValue();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(target, offset, length);
    while (!ended) {
      int count = channel.read(buffer);
      if (count >= 0) {
        checksum.update(target, offset, count);
        bytesRead += count;
        return count;
      }
      if (follow && !isReplaced()) {
        pause();
      } else {
        // The last lines may have been written just before the file was replaced.
        ended = channel.size() <= channel.position();
      }
    }
    return -1;
  }

  @Override
  public int available() throws IOException {
    return channel.size() > channel.position() ? 1 : 0;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private boolean isReplaced() throws IOException {
    try {
      Object current = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
      return !Objects.equals(current, identity) || channel.size() < channel.position();
    } catch (NoSuchFileException movedAway) {
      return false;
    }
  }

  private static void pause() throws InterruptedIOException {
    try {
      Thread.sleep(POLL_MILLIS);
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }
}
