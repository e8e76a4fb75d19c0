package io.sluice.connectors.secret;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Tells which files hold secrets, so that no definition opens them: those of a data directory or a
 * backup, and those that the process takes logins and keys from. Safe for many threads.
 */
public record PrivateFiles(Optional<Path> dataDirectory, Optional<Path> configDirectory) {
  /** What SQLite's header says of a gateway's database, whatever a copy of it is called. */
  public static final int APPLICATION_ID = 0x536c7569;

  public static final String IN_DATA_DIRECTORY =
      "it is in the data directory or a backup, which holds only the gateway's own files";

  private static final int APPLICATION_ID_OFFSET = 68;
  private static final String LOCK = "sluice.lock";
  private static final String DATABASE = "sluice.db";
  private static final List<String> DATA_FOLDERS = List.of("wal", "segments", "spill");
  private static final Pattern CONFIG_ENTRY = Pattern.compile("(?i)users|plugins|.*_source\\.yaml");
  private static final int MOST_LINKS = 40;

  // For the whole process: a file is as secret to one embedded engine as to another.
  private static final Set<Path> OWN = ConcurrentHashMap.newKeySet();
  private static final Set<Path> CREDENTIALS = ConcurrentHashMap.newKeySet();

  /** Notes a file that only the gateway may read, such as that of its users. */
  public static void addOwn(Path file) {
    OWN.add(file.toAbsolutePath());
  }

  /** Notes a password or a key, which a connection may log in with but no query may read. */
  public static void addCredential(Path file) {
    CREDENTIALS.add(file.toAbsolutePath());
  }

  /** As {@link #objection}, for a file whose content becomes rows, or that rows are written to. */
  public Optional<String> objectionToRows(Path path, Path base) {
    return objection(path, base)
        .or(
            () ->
                Optional.of("it holds a password or a key")
                    .filter(
                        unused ->
                            CREDENTIALS.stream()
                                .anyMatch(file -> isSame(file, base.resolve(path)))));
  }

  /**
   * Why a definition may not open a path, which need not exist.
   *
   * @param base where relative paths start. If that is in a data directory it was put there on
   *     purpose, and only the gateway's own entries are private.
   */
  public Optional<String> objection(Path path, Path base) {
    Path start = withoutLinks(base);
    Path given = base.resolve(path);
    // Libraries differ on whether ".." goes back from a link or from its target.
    List<Path> readings = List.of(withoutLinks(given), withoutLinks(given.normalize()));
    if (readings.stream().anyMatch(real -> isData(real, start))) {
      return Optional.of(IN_DATA_DIRECTORY);
    }
    return readings.stream().anyMatch(this::isSetting)
        ? Optional.of("it is part of the gateway's own configuration, which holds secrets")
        : Optional.empty();
  }

  /** Whether an open file is a copy of a gateway's database. */
  public static boolean isDatabase(FileChannel file) throws IOException {
    ByteBuffer header = ByteBuffer.allocate(APPLICATION_ID_OFFSET + Integer.BYTES);
    return file.read(header, 0) == header.capacity()
        && header.getInt(APPLICATION_ID_OFFSET) == APPLICATION_ID
        && new String(header.array(), StandardCharsets.ISO_8859_1).startsWith("SQLite format 3");
  }

  private boolean isData(Path real, Path start) {
    String entry = "";
    for (Path folder = real; folder != null; folder = folder.getParent()) {
      if (isDataDirectory(folder) && (!start.startsWith(folder) || isDataEntry(entry))) {
        return true;
      }
      entry = String.valueOf(folder.getFileName()).toLowerCase(Locale.ROOT);
    }
    // A folder may be a link to another disk, and the database may have a second name.
    return dataDirectory
        .filter(
            own ->
                DATA_FOLDERS.stream()
                        .anyMatch(name -> real.startsWith(withoutLinks(own.resolve(name))))
                    || isSame(own.resolve(DATABASE), real)
                    || isSame(own.resolve(DATABASE + "-wal"), real))
        .isPresent();
  }

  /** By names alone: to open and close a database's file would free this process's locks on it. */
  private static boolean isDataDirectory(Path folder) {
    return Files.exists(folder.resolve(LOCK));
  }

  private static boolean isDataEntry(String name) {
    return name.startsWith(DATABASE) || name.equals(LOCK) || DATA_FOLDERS.contains(name);
  }

  private boolean isSetting(Path real) {
    return OWN.stream().anyMatch(file -> isSame(file, real))
        || configDirectory
            .map(PrivateFiles::withoutLinks)
            .filter(real::startsWith)
            .filter(
                config ->
                    CONFIG_ENTRY.matcher(config.relativize(real).getName(0).toString()).matches())
            .isPresent();
  }

  private static boolean isSame(Path one, Path other) {
    try {
      return Files.isSameFile(one, other);
    } catch (IOException notThere) {
      return withoutLinks(one).equals(withoutLinks(other));
    }
  }

  /** As {@link Path#toRealPath}, also where the path or a link's target does not exist. */
  private static Path withoutLinks(Path path) {
    Path absolute = path.toAbsolutePath();
    Path real = requireNonNull(absolute.getRoot());
    Deque<Path> names = new ArrayDeque<>();
    absolute.forEach(names::add);
    for (int links = 0; !names.isEmpty(); ) {
      Path next = real.resolve(names.pop()).normalize();
      Optional<Path> target = links < MOST_LINKS ? linkTarget(next) : Optional.empty();
      if (target.isEmpty()) {
        real = next;
        continue;
      }
      links++;
      real = Objects.requireNonNullElse(target.get().getRoot(), real);
      for (int name = target.get().getNameCount() - 1; name >= 0; name--) {
        names.push(target.get().getName(name));
      }
    }
    return real;
  }

  private static Optional<Path> linkTarget(Path path) {
    try {
      return Files.isSymbolicLink(path)
          ? Optional.of(Files.readSymbolicLink(path))
          : Optional.empty();
    } catch (IOException gone) {
      return Optional.empty();
    }
  }
}
