package io.sluice.storage.wal;

import io.sluice.core.batch.Values;
import io.sluice.storage.disk.Checksums;
import io.sluice.storage.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The form of a file of the write-ahead log: frames, each with the records of one commit, and then
 * zeros. A frame is its length, its checksum, a check of those and of its place, and its records.
 */
final class WalFile {
  static final String FOLDER = "wal";

  private static final Pattern NAME = Pattern.compile(FOLDER + "/(\\d{1,18})\\.wal");
  private static final int HEADER = 3 * Integer.BYTES;

  private final long number;
  private final ByteBuffer bytes;

  WalFile(Disk disk, long number) throws IOException {
    byte[] content = new byte[Math.toIntExact(disk.size(name(number)))];
    disk.read(name(number), 0, content, content.length);
    this.number = number;
    this.bytes = ByteBuffer.wrap(content);
  }

  static String name(long number) {
    return String.format(Locale.ROOT, "%s/%09d.wal", FOLDER, number);
  }

  static NavigableSet<Long> numbers(Disk disk) throws IOException {
    return disk.list(FOLDER).stream()
        .map(NAME::matcher)
        .filter(Matcher::matches)
        .map(name -> Long.valueOf(name.group(1)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  static int frameLength(List<byte[]> records) {
    return Math.toIntExact(
        HEADER + records.stream().mapToLong(record -> Integer.BYTES + record.length).sum());
  }

  /** A frame, and zeros up to the given size. */
  static byte[] frame(long file, long position, List<byte[]> records, int size) {
    ByteBuffer frame = ByteBuffer.allocate(size).position(HEADER);
    records.forEach(record -> frame.putInt(record.length).put(record));
    int length = frame.position() - HEADER;
    int checksum = Checksums.of(frame.array(), HEADER, length);
    return frame
        .position(0)
        .putInt(length)
        .putInt(checksum)
        .putInt(check(file, position, length, checksum))
        .array();
  }

  /** Gives the records of the whole frames at its start, and returns where those end. */
  int replay(Consumer<byte[]> records) {
    int position = 0;
    while (isFrame(position)) {
      int end = position + HEADER + bytes.getInt(position);
      for (position += HEADER; position < end; ) {
        int from = position + Integer.BYTES;
        position = from + bytes.getInt(position);
        records.accept(Arrays.copyOfRange(bytes.array(), from, position));
      }
    }
    return position;
  }

  boolean isBlankFrom(int position) {
    return IntStream.range(position, bytes.limit()).allMatch(index -> bytes.get(index) == 0);
  }

  boolean hasFrameFrom(int position) {
    return IntStream.range(position, bytes.limit()).anyMatch(this::isFrame);
  }

  private boolean isFrame(int position) {
    if (position > bytes.limit() - HEADER) {
      return false;
    }
    int length = bytes.getInt(position);
    int checksum = bytes.getInt(position + Integer.BYTES);
    return length > 0
        && length <= bytes.limit() - position - HEADER
        && bytes.getInt(position + 2 * Integer.BYTES) == check(number, position, length, checksum)
        && checksum == Checksums.of(bytes.array(), position + HEADER, length);
  }

  private static int check(long file, long position, int length, int checksum) {
    return Values.hashLong(((file * 1_000_003 + position) * 1_000_003 + length) * 31 + checksum);
  }
}
