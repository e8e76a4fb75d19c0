package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.sluice.core.time.WallClock;
import io.sluice.engine.format1.Format1Tables;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.settings.Settings;
import io.sluice.storage.Storage;
import io.sluice.storage.sqlite.DataDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A data directory's database, as an operator's tools or a fault would reach it. */
final class StoreFile {
  private StoreFile() {}

  static void run(Path directory, String sql) throws SQLException {
    try (Connection connection = open(directory);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static long number(Path directory, String sql) throws SQLException {
    try (Connection connection = open(directory);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      assertThat(row.next()).isTrue();
      return row.getLong(1);
    }
  }

  /** What a crash at this moment would leave: all that is committed, and no more. */
  static Path crashImage(Path directory, Path copy) throws IOException, SQLException {
    try (Connection connection = open(directory);
        Statement lock = connection.createStatement()) {
      // While the database cannot change, no file goes that it names.
      lock.execute("BEGIN IMMEDIATE");
      run(directory, "VACUUM INTO '" + Files.createDirectory(copy).resolve("sluice.db") + "'");
      List<String> files = new ArrayList<>();
      try (ResultSet segments = lock.executeQuery("SELECT file FROM segment")) {
        while (segments.next()) {
          files.add(segments.getString(1));
        }
      }
      for (String file : files) {
        copyAtRest(directory.resolve(file), copy.resolve(file));
      }
      // The log may begin its next file meanwhile, which a crash then leaves empty.
      for (long file = number(directory, "SELECT first_file FROM wal");
          Files.exists(directory.resolve(walFile(file)));
          file++) {
        Path next = directory.resolve(walFile(file + 1));
        boolean wasLast = !Files.exists(next);
        copyAtRest(directory.resolve(walFile(file)), copy.resolve(walFile(file)));
        if (wasLast && Files.exists(next)) {
          Files.createFile(copy.resolve(walFile(file + 1)));
          break;
        }
      }
      lock.execute("ROLLBACK");
    }
    return copy;
  }

  /** The entries of each journal that a crash at this moment would leave. */
  static Map<String, List<Entry>> entries(Path directory) throws IOException, SQLException {
    Path copy = Files.createTempDirectory("sluice-entries");
    Map<String, List<Entry>> entries = new HashMap<>();
    try (Storage storage =
        DataDirectory.open(crashImage(directory, copy.resolve("data")), new Format1Tables())) {
      Journals journals = new Journals(storage, Settings.DEFAULTS, WallClock.SYSTEM);
      for (String name : storage.logNames()) {
        Journal journal = journals.open(name, name, Retention.ALL, true);
        entries.put(name, journal.entriesAfter(journal.holdAll().position().after()).toList());
      }
    } finally {
      MoreFiles.deleteRecursively(copy, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    return entries;
  }

  static long count(Path directory, Predicate<Entry> which) throws IOException, SQLException {
    return entries(directory).values().stream().flatMap(List::stream).filter(which).count();
  }

  /** The files of all segments. */
  static List<Path> segments(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
  }

  private static void copyAtRest(Path file, Path copy) throws IOException {
    byte[] content;
    do {
      content = Files.readAllBytes(file);
    } while (!Arrays.equals(content, Files.readAllBytes(file)));
    Files.createDirectories(copy.getParent());
    Files.write(copy, content);
  }

  /** How much has been written to the first file of the write-ahead log. */
  static int walLength(Path directory) throws IOException {
    byte[] frames = Files.readAllBytes(directory.resolve(walFile(1)));
    int length = frames.length;
    while (length > 0 && frames[length - 1] == 0) {
      length--;
    }
    return length;
  }

  /** Leaves only so much of that file written. */
  static void tearWal(Path directory, int length) throws IOException {
    byte[] frames = Files.readAllBytes(directory.resolve(walFile(1)));
    Arrays.fill(frames, length, frames.length, (byte) 0);
    Files.write(directory.resolve(walFile(1)), frames);
  }

  private static String walFile(long number) {
    return String.format(Locale.ROOT, "wal/%09d.wal", number);
  }

  private static Connection open(Path directory) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:sqlite:" + directory.resolve("sluice.db") + "?busy_timeout=60000");
  }
}
