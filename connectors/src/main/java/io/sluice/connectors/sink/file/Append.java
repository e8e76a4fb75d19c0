package io.sluice.connectors.sink.file;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitResult;
import java.nio.file.FileVisitor;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lines that are to be added to one file. Once it is placed it knows the very file and offset, so
 * after a crash the file itself shows how much of it was done, also if it has been renamed.
 */
final class Append {
  private static final Logger LOG = LoggerFactory.getLogger(Append.class);
  private static final long UNPLACED = -1;

  final Path path;
  private final LineFormat format;
  private List<byte[]> lines;
  private String fileKey = "";
  private long offset = UNPLACED;
  private byte[] lead = {};

  /** Whether a write that failed may have left some of it at its place. */
  private boolean isBegun;

  Append(Path path, LineFormat format, List<byte[]> lines) {
    this.path = path;
    this.format = format;
    this.lines = lines;
  }

  static Append read(StateReader state, FilesDirectory directory) {
    Append append =
        new Append(
            directory.root().resolve(state.readText()),
            new LineFormat(state.readBytes(), state.readBoolean()),
            Stream.generate(state::readBytes).limit(state.readInt()).toList());
    append.fileKey = state.readText();
    append.offset = state.readLong();
    append.lead = state.readBytes();
    return append;
  }

  void write(StateWriter state, FilesDirectory directory) {
    state.writeText(directory.nameOf(path));
    state.writeBytes(format.header());
    state.writeBoolean(format.isDelimited());
    state.writeInt(lines.size());
    lines.forEach(state::writeBytes);
    state.writeText(fileKey);
    state.writeLong(offset);
    state.writeBytes(lead);
  }

  boolean isDone() {
    return lines.isEmpty();
  }

  /** Takes the end of the file, which it makes if need be, as its place. */
  void place(Path real, String name) throws IOException {
    try (FileChannel file = FileChannel.open(real, CREATE, READ, WRITE, NOFOLLOW_LINKS)) {
      long size = file.size();
      lead = format.lead(file, size, name);
      fileKey = keyOf(real);
      offset = size;
    }
  }

  /** Writes it, unless the file has been rotated or has grown since it was placed. */
  void apply(Path real) throws IOException {
    try (FileChannel file = FileChannel.open(real, CREATE, APPEND, NOFOLLOW_LINKS)) {
      if (file.size() != offset || !keyOf(real).equals(fileKey)) {
        return;
      }
      try {
        isBegun = true;
        writeFrom(0, text(), file);
      } catch (IOException e) {
        // An interrupt has closed it.
        if (file.isOpen()) {
          file.truncate(offset);
          isBegun = false;
        }
        throw e;
      }
      lines = List.of();
    }
    if (offset == 0) {
      forceEntry(real);
    }
  }

  /**
   * Completes what was begun at its place, so that a reader who follows the file sees no byte
   * twice. What is left then has not been written anywhere, as far as can be told.
   */
  void recover(FilesDirectory directory) throws IOException {
    Optional<Path> found = offset == UNPLACED ? Optional.empty() : find(directory);
    if (found.isPresent()) {
      try (FileChannel file = FileChannel.open(found.get(), READ, WRITE, NOFOLLOW_LINKS)) {
        recoverIn(file);
      } catch (AccessDeniedException e) {
        // A rotated file may have been made read-only.
        try (FileChannel file = FileChannel.open(found.get(), READ, NOFOLLOW_LINKS)) {
          dropLinesWithin(matching(text(), contentOf(file, text().length)));
        }
      }
    }
    isBegun = false;
    unplace();
  }

  /** Gives up its place, unless only {@link #recover} can tell what is there. */
  void unplace() {
    if (!isBegun) {
      offset = UNPLACED;
    }
  }

  boolean isBegun() {
    return isBegun;
  }

  private void recoverIn(FileChannel file) throws IOException {
    byte[] text = text();
    byte[] there = contentOf(file, text.length);
    int same = matching(text, there);
    // A power cut can leave zeros in the place of what was appended.
    boolean endsThere =
        file.size() == offset + there.length
            && IntStream.range(same, there.length).allMatch(at -> there[at] == 0);
    if (same == text.length || (there.length > 0 && endsThere)) {
      writeFrom(same, text, file);
      lines = List.of();
    } else {
      dropLinesWithin(same);
    }
  }

  private byte[] contentOf(FileChannel file, int most) throws IOException {
    return LineFormat.from(file, offset).readNBytes(most);
  }

  private static int matching(byte[] text, byte[] there) {
    int mismatch = Arrays.mismatch(text, there);
    return mismatch < 0 ? text.length : mismatch;
  }

  private void dropLinesWithin(int bytes) {
    int whole = 0;
    for (int end = lead.length;
        whole < lines.size() && end + lines.get(whole).length < bytes;
        whole++) {
      end += lines.get(whole).length + 1;
    }
    lines = lines.subList(whole, lines.size());
  }

  /** Looks where it was, then beside that, and then in all of the files directory. */
  private Optional<Path> find(FilesDirectory directory) throws IOException {
    if (Files.exists(path) && keyOf(path).equals(fileKey)) {
      return Optional.of(directory.resolve(path));
    }
    List<Path> found = new ArrayList<>();
    FileVisitor<Path> search =
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()
                && keyOf(attributes).equals(fileKey)
                && directory.privateFiles().objectionToRows(file, directory.root()).isEmpty()) {
              found.add(file);
            }
            return found.isEmpty() ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException unreadable) {
            return FileVisitResult.CONTINUE;
          }
        };
    Files.walkFileTree(path.resolveSibling(""), Set.of(), 1, search);
    if (found.isEmpty() && Files.isDirectory(directory.root())) {
      Files.walkFileTree(directory.root().toRealPath(), search);
    }
    if (!found.isEmpty()) {
      return Optional.of(directory.resolve(found.get(0)));
    }
    // A copy of the whole directory has other keys. Only the content decides what counts as done.
    return Files.isRegularFile(path) ? Optional.of(directory.resolve(path)) : Optional.empty();
  }

  private byte[] text() {
    ByteBuffer text =
        ByteBuffer.allocate(lead.length + lines.stream().mapToInt(line -> line.length + 1).sum());
    text.put(lead);
    lines.forEach(line -> text.put(line).put((byte) '\n'));
    return text.array();
  }

  private void writeFrom(int start, byte[] text, FileChannel file) throws IOException {
    Channels.newOutputStream(file.position(offset + start)).write(text, start, text.length - start);
    file.force(false);
  }

  /** Empty for a file that has just been rotated away. */
  private static String keyOf(Path file) throws IOException {
    try {
      return keyOf(Files.readAttributes(file, BasicFileAttributes.class));
    } catch (NoSuchFileException e) {
      return "";
    }
  }

  /** What a file keeps when it is renamed. Windows has no key. */
  private static String keyOf(BasicFileAttributes file) {
    return Objects.requireNonNullElse(file.fileKey(), file.creationTime()).toString();
  }

  private static void forceEntry(Path file) {
    try (FileChannel parent = FileChannel.open(file.resolveSibling("."), READ)) {
      parent.force(true);
    } catch (IOException e) {
      LOG.debug("This system cannot force a directory to disk", e);
    }
  }
}
