package io.sluice.storage.sqlite;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.CheckpointStore;
import io.sluice.storage.KeyedRows;
import io.sluice.storage.Log;
import io.sluice.storage.LogRecord;
import io.sluice.storage.ProgressFiles;
import io.sluice.storage.RecordCodec;
import io.sluice.storage.Storage;
import io.sluice.storage.disk.DirectoryDisk;
import io.sluice.storage.disk.Disk;
import io.sluice.storage.segment.SegmentStore;
import io.sluice.storage.wal.StoredLogs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;

/**
 * An open data directory: a database, a write-ahead log and segments. Safe for many threads; reads
 * do not wait for writes.
 */
public final class DataDirectory implements Storage {
  private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);

  /** Raised, with a migration, whenever a table or the encoding of a value in one changes. */
  private static final int FORMAT_VERSION = 2;

  static final String FILE = "sluice.db";

  /** "Slui", which tells the file from other programs' databases. */
  private static final int APPLICATION_ID = 0x536c7569;

  /** SQLite's own log, which holds only small changes for long. */
  private static final long LARGEST_IDLE_WAL = 256 << 10;

  private static final int WAL_PAGES = 48;

  /** Some statements on a connection. */
  @FunctionalInterface
  interface Work<T> {
    T run(SqliteConnection sql) throws SQLException;
  }

  private final Path directory;
  private final DirectoryLock lock;
  private final SqliteConnection writer;
  private final SqliteConnection reader;
  private final Disk disk;
  private final SegmentStore segments;
  private final SegmentTable segmentTable;
  private final StoredLogs logs;
  private final ProgressFiles progress;

  private DataDirectory(
      Path directory,
      Disk disk,
      DirectoryLock lock,
      SqliteConnection writer,
      SqliteConnection reader) {
    this.directory = directory;
    this.lock = lock;
    this.writer = writer;
    this.reader = reader;
    this.disk = disk;
    this.progress = new ProgressFiles(directory.resolve("progress"));
    this.segments = new SegmentStore(disk);
    this.segmentTable = new SegmentTable(segments);
    this.logs = new StoredLogs(disk, new SqliteManifest(this, segmentTable), segments);
  }

  /** Makes the directory and the database if they are missing. */
  public static DataDirectory open(Path directory, Migration migration) {
    // Its thread ends when idle, so it needs no closing.
    Executor compactor =
        new ThreadPoolExecutor(
            0,
            1,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new ThreadFactoryBuilder().setNameFormat("sluice-compactor").setDaemon(true).build());
    return open(directory, new DirectoryDisk(directory), compactor, migration);
  }

  /** The disk has the directory's files, and is closed with it. */
  public static DataDirectory open(
      Path directory, Disk disk, Executor compactor, Migration migration) {
    DirectoryLock lock = DirectoryLock.take(directory);
    SqliteConnection writer = null;
    SqliteConnection reader = null;
    try {
      requireDatabase(directory, disk, lock);
      writer = connect(directory);
      long version = check(writer, directory);
      if (version == 0 && StoredLogs.hasData(disk)) {
        throw lostDatabase(directory, "empty");
      }
      reader = connect(directory);
      DataDirectory opened = new DataDirectory(directory, disk, lock, writer, reader);
      if (version < FORMAT_VERSION) {
        opened.create(version > 0 ? migration : null);
      } else {
        // The write-ahead log first: it tells whether the database belongs with the files.
        opened.logs.recover();
        opened.segmentTable.recover(writer);
      }
      opened.logs.compactOn(compactor);
      lock.mark();
      return opened;
    } catch (SQLException | IOException | RuntimeException e) {
      Stream.of(reader, writer).filter(Objects::nonNull).forEach(SqliteConnection::close);
      disk.close();
      lock.close();
      throw e instanceof SluiceException known ? known : failure(directory, "opened", e);
    }
  }

  @Override
  public boolean isDurable() {
    return true;
  }

  @Override
  public KeyedRows rows(String table, List<String> columns) {
    return new SqliteRows(this, table, columns);
  }

  @Override
  public CheckpointStore checkpoints() {
    return new SqliteCheckpoints(this, segmentTable);
  }

  @Override
  public Optional<ProgressFiles> progress() {
    return Optional.of(progress);
  }

  @Override
  public SegmentStore segments() {
    return segments;
  }

  @Override
  public <E extends LogRecord> Log<E> log(String name, RecordCodec<E> codec) {
    return logs.open(name, codec);
  }

  @Override
  public <E extends LogRecord> void appendTogether(List<Log.Append<E>> appends) {
    logs.appendTogether(appends);
  }

  @Override
  public List<String> logNames() {
    return logs.names();
  }

  @Override
  public void deleteLog(String name) {
    logs.delete(name);
  }

  @Override
  public long trimmed(String name) {
    return logs.trimmed(name);
  }

  @Override
  public long lastNumber() {
    return logs.lastNumber();
  }

  @Override
  public void maintain() {
    logs.maintain();
  }

  @Override
  public synchronized void backUp(Path target) {
    try {
      if (Files.exists(target)
          && !(Files.isDirectory(target) && MoreFiles.listFiles(target).isEmpty())) {
        throw new SluiceException(
            ErrorCode.OBJECT_EXISTS,
            "A backup needs a directory that is new or empty, and this one is not");
      }
      if (target.startsWith(directory.toRealPath())) {
        throw new SluiceException(
            ErrorCode.INVALID_VALUE, "A backup cannot be inside the data directory; name another");
      }
      new Backup(this, segmentTable, logs).to(target);
    } catch (IOException e) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED, "The backup has failed, and nothing is kept of it: " + e, e);
    }
  }

  @Override
  public void atomically(Runnable writes) {
    write(
        sql -> {
          writes.run();
          return true;
        });
  }

  @Override
  public void close() {
    progress.close();
    logs.flush();
    logs.close();
    synchronized (reader) {
      reader.close();
    }
    synchronized (writer) {
      writer.close();
    }
    segments.close();
    disk.close();
    lock.close();
  }

  <T> T read(Work<T> work) {
    synchronized (reader) {
      try {
        return work.run(reader);
      } catch (SQLException e) {
        throw failure(directory, "read", e);
      }
    }
  }

  /** Reads while nothing else is written, and sees the caller's own open transaction. */
  <T> T readOwnWrites(Work<T> work) {
    synchronized (writer) {
      try {
        return work.run(writer);
      } catch (SQLException e) {
        throw failure(directory, "read", e);
      }
    }
  }

  /** Runs one transaction, which is on disk when this returns. */
  <T> T write(Work<T> work) {
    synchronized (writer) {
      try {
        return writer.transaction(work);
      } catch (SQLException e) {
        throw failure(directory, "written", e);
      }
    }
  }

  /** An empty database would take the files for leftovers, and delete them. */
  private static void requireDatabase(Path directory, Disk disk, DirectoryLock lock)
      throws IOException {
    Path file = directory.resolve(FILE);
    if (Backup.isUnfinished(directory)) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "%s is a backup that was cut short; restore another".formatted(directory));
    }
    if (Files.exists(file) ? Files.size(file) == 0 && lock.isMarked() : StoredLogs.hasData(disk)) {
      throw lostDatabase(directory, Files.exists(file) ? "empty" : "missing");
    }
  }

  private static SluiceException lostDatabase(Path directory, String how) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "%s is %s, though the directory has held data; restore that from a backup, or delete all of it to begin with nothing"
            .formatted(directory.resolve(FILE), how));
  }

  private static SqliteConnection connect(Path directory) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setGetGeneratedKeys(false);
    return new SqliteConnection(
        config.createConnection("jdbc:sqlite:" + directory.resolve(FILE).toUri()));
  }

  /** Gives the format of the database, which is 0 if it is new. */
  private static long check(SqliteConnection sql, Path directory) throws SQLException {
    long version = sql.number("PRAGMA user_version");
    boolean empty = sql.number("SELECT count(*) FROM sqlite_schema") == 0;
    if (!empty && sql.number("PRAGMA application_id") != APPLICATION_ID) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "%s was not written by Sluice; choose another data directory"
              .formatted(directory.resolve(FILE)));
    }
    if (version > FORMAT_VERSION) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "The data directory %s has format version %d, but this release reads up to version %d; open it with the newer release that wrote it"
              .formatted(directory, version, FORMAT_VERSION));
    }
    sql.number("PRAGMA journal_mode = WAL");
    sql.number("PRAGMA journal_size_limit = " + LARGEST_IDLE_WAL);
    sql.number("PRAGMA wal_autocheckpoint = " + WAL_PAGES);
    return empty ? 0 : version;
  }

  private void create(@Nullable Migration migration) throws SQLException {
    writer.transaction(
        sql -> {
          for (String statement :
              Iterables.concat(
                  SqliteManifest.SCHEMA, SegmentTable.SCHEMA, List.of(SqliteCheckpoints.SCHEMA))) {
            sql.update(statement);
          }
          try {
            // Deletes what a migration that was killed has left.
            segmentTable.recover(sql);
            logs.create();
            logs.recover();
          } catch (IOException e) {
            throw failure(directory, "opened", e);
          }
          if (migration != null) {
            migration.run(sql, this);
            logs.flush();
          }
          sql.update("PRAGMA application_id = " + APPLICATION_ID);
          return sql.update("PRAGMA user_version = " + FORMAT_VERSION);
        });
    if (migration != null) {
      try {
        writer.update("VACUUM");
        writer.number("PRAGMA wal_checkpoint(TRUNCATE)");
      } catch (SQLException e) {
        LOG.warn("{} keeps its size: {}", directory.resolve(FILE), e.getMessage());
      }
    }
  }

  private static SluiceException failure(Path directory, String action, Exception cause) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The data directory %s cannot be %s: %s".formatted(directory, action, cause.getMessage()),
        cause);
  }
}
