package io.sluice.gateway.login;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads and edits the file of users. A reader never sees half of an edit. */
public final class UsersFile {
  /** Its name in the config directory. */
  public static final String NAME = "users";

  /** What the file holds. A line that is at fault gives no user. */
  public record Contents(Map<String, User> users, List<Integer> faultyLines) {}

  private final Path file;

  public UsersFile(Path file) {
    this.file = file;
  }

  public Path path() {
    return file;
  }

  /** The users, of a file that exists and has no fault. */
  public Collection<User> users() {
    try {
      Contents contents = read();
      if (!contents.faultyLines().isEmpty()) {
        throw new SluiceException(ErrorCode.INVALID_VALUE, describeFaults(contents));
      }
      return contents.users().values();
    } catch (IOException e) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, describe("read", e), e);
    }
  }

  /** Adds the user, or replaces the one of that name. */
  public void put(User user) {
    edit(
        lines -> {
          lines.removeIf(line -> isOf(line, user.name()));
          lines.add(user.line());
        });
  }

  public void remove(String name) {
    edit(
        lines -> {
          if (!lines.removeIf(line -> isOf(line, name))) {
            throw new SluiceException(
                ErrorCode.OBJECT_NOT_FOUND, "%s has no user '%s'".formatted(file, name));
          }
        });
  }

  Contents read() throws IOException {
    Map<String, User> users = new TreeMap<>();
    List<Integer> faultyLines = new ArrayList<>();
    List<String> lines = lines(file);
    for (int index = 0; index < lines.size(); index++) {
      String line = lines.get(index).strip();
      if (!line.isEmpty() && !line.startsWith("#")) {
        User user = User.parse(line).orElse(null);
        if (user == null || users.putIfAbsent(user.name(), user) != null) {
          faultyLines.add(index + 1);
        }
      }
    }
    return new Contents(users, faultyLines);
  }

  /** The lines are not quoted, since one may hold a password that was put there as it is. */
  String describeFaults(Contents contents) {
    return "The users file %s, line %s: a line must be name:role:hash, once for each name, as 'sluice user add' writes it"
        .formatted(
            file,
            contents.faultyLines().stream().map(String::valueOf).collect(Collectors.joining(", ")));
  }

  String describe(String verb, IOException failure) {
    String reason =
        failure instanceof NoSuchFileException
            ? "there is no such file. Make it with 'sluice user add'"
            : failure instanceof AccessDeniedException
                ? "permission is denied"
                : failure.getMessage();
    return "Cannot %s the users file %s: %s".formatted(verb, file, reason);
  }

  private void edit(Consumer<List<String>> change) {
    try {
      Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
      Files.createDirectories(target.getParent());
      Path lockFile = target.resolveSibling("." + target.getFileName() + ".lock");
      try (FileChannel lock =
          FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        lock.lock();
        List<String> lines = new ArrayList<>(Files.exists(target) ? lines(target) : List.of());
        change.accept(lines);
        replace(target, lines);
      }
    } catch (IOException e) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, describe("write", e), e);
    }
  }

  private static void replace(Path target, List<String> lines) throws IOException {
    // A temporary file is made for its owner alone.
    Path next = Files.createTempFile(target.getParent(), ".users", null);
    try {
      Files.write(next, lines, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      if (Files.exists(target)) {
        // The gateway must still be able to read what root has edited.
        Files.setOwner(next, Files.getOwner(target));
      }
      Files.move(next, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(next);
    }
  }

  private static List<String> lines(Path path) throws IOException {
    return new String(Files.readAllBytes(path), StandardCharsets.UTF_8)
        .replace("\uFEFF", "")
        .lines()
        .toList();
  }

  private static boolean isOf(String line, String name) {
    return line.strip().startsWith(name + ":");
  }
}
