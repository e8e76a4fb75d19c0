package io.sluice.connectors.source.file;

import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.Resumption;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * How far a journalled stream has read its files.
 *
 * @param messages how many the file has given, rejected and skipped ones included
 * @param bytes how many of the file had been read by then, and the checksum of those
 */
record FilePosition(String file, long messages, long bytes, long checksum) {
  /** The files of a directory are one sequence. */
  private static final String PARTITION = "files";

  static FilePosition startOf(String file) {
    return new FilePosition(file, 0, 0, 0);
  }

  /** The stored position, unless it is from another DATASOURCE than this. */
  static Optional<FilePosition> stored(Resumption resumption, String source) {
    return Optional.ofNullable(resumption.offsets().get(PARTITION))
        .map(offset -> offset.split(" ", 4))
        .map(
            parts ->
                new FilePosition(
                    parts[3],
                    Long.parseLong(parts[0]),
                    Long.parseLong(parts[1]),
                    Long.parseLong(parts[2])))
        .filter(
            mark ->
                mark.file.equals(source)
                    || Path.of(source)
                        .resolve(Path.of(mark.file).getFileName())
                        .equals(Path.of(mark.file)));
  }

  Position position() {
    return new Position(PARTITION, messages + " " + bytes + " " + checksum + " " + file);
  }

  /** Whether the content still starts with what had been read. */
  boolean fits(InputStream content) throws IOException {
    CRC32C sum = new CRC32C();
    byte[] buffer = new byte[1 << 16];
    for (long left = bytes; left > 0; ) {
      int count = content.read(buffer, 0, (int) Math.min(left, buffer.length));
      if (count < 0) {
        return false;
      }
      sum.update(buffer, 0, count);
      left -= count;
    }
    return sum.getValue() == checksum;
  }
}
