package io.sluice.storage.sqlite;

import com.google.common.collect.Iterables;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.storage.CheckpointStore;
import io.sluice.storage.KeyedRows;
import io.sluice.storage.Log;
import io.sluice.storage.LogRecord;
import io.sluice.storage.RecordCodec;
import io.sluice.storage.Storage;
import io.sluice.storage.disk.DirectoryDisk;
import io.sluice.storage.disk.Disk;
import io.sluice.storage.segment.SegmentStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** The open database of a data directory. Safe for many threads; reads do not wait for writes. */
public final class DataDirectory implements Storage {
  /** Raised, with a migration, whenever a table or the encoding of a value in one changes. */
  private static final int FORMAT_VERSION = 2;

  private static final String FILE = "sluice.db";

  /** "Slui", which tells the file from other programs' databases. */
  private static final int APPLICATION_ID = 0x536c7569;

  private static final long LARGEST_IDLE_WAL = 64 << 20;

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

  private DataDirectory(
      Path directory, DirectoryLock lock, SqliteConnection writer, SqliteConnection reader) {
    this.directory = directory;
    this.lock = lock;
    this.writer = writer;
    this.reader = reader;
    this.disk = new DirectoryDisk(directory);
    this.segments = new SegmentStore(disk);
    this.segmentTable = new SegmentTable(segments);
  }

  /** Makes the directory and the database if they are missing. */
  public static DataDirectory open(Path directory, Migration migration) {
    DirectoryLock lock = DirectoryLock.take(directory);
    SqliteConnection writer = null;
    SqliteConnection reader = null;
    try {
      if (lock.isMarked()
          && Files.exists(directory.resolve(FILE))
          && Files.size(directory.resolve(FILE)) == 0) {
        throw new SluiceException(
            ErrorCode.STORAGE_FAILED,
            "%s is empty, though it has held data; restore it from a backup, or delete it to begin with nothing"
                .formatted(directory.resolve(FILE)));
      }
      writer = connect(directory);
      long version = check(writer, directory);
      reader = connect(directory);
      DataDirectory opened = new DataDirectory(directory, lock, writer, reader);
      if (version < FORMAT_VERSION) {
        writer.transaction(sql -> opened.create(version > 0 ? migration : null));
      }
      opened.segmentTable.recover(writer);
      lock.mark();
      return opened;
    } catch (SQLException | IOException | RuntimeException e) {
      Stream.of(reader, writer).filter(Objects::nonNull).forEach(SqliteConnection::close);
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
  public SegmentStore segments() {
    return segments;
  }

  @Override
  public <E extends LogRecord> Log<E> log(String name, RecordCodec<E> codec) {
    return new SqliteLog<>(this, name, codec);
  }

  @Override
  public List<String> logNames() {
    return read(sql -> sql.rows("SELECT name FROM journal", row -> row.getString(1)));
  }

  @Override
  public void deleteLog(String name) {
    write(
        sql -> {
          sql.update("DELETE FROM journal WHERE name = ?", name);
          sql.update("DELETE FROM gate WHERE journal = ?", name);
          return sql.update("DELETE FROM entry WHERE journal = ?", name);
        });
  }

  @Override
  public long lastNumber() {
    return read(
        sql ->
            sql.number(
                "SELECT max(max(trimmed, coalesce((SELECT max(number) FROM entry WHERE journal ="
                    + " name), 0))) FROM journal"));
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
    return empty ? 0 : version;
  }

  private int create(@Nullable Migration migration) throws SQLException {
    if (migration != null) {
      migration.setAside(writer);
    }
    for (String statement : Iterables.concat(SqliteLog.SCHEMA, SegmentTable.SCHEMA)) {
      writer.update(statement);
    }
    writer.update(SqliteCheckpoints.SCHEMA);
    if (migration != null) {
      migration.fill(writer, this);
    }
    writer.update("PRAGMA application_id = " + APPLICATION_ID);
    return writer.update("PRAGMA user_version = " + FORMAT_VERSION);
  }

  private static SluiceException failure(Path directory, String action, Exception cause) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The data directory %s cannot be %s: %s".formatted(directory, action, cause.getMessage()),
        cause);
  }
}
