package io.sluice.engine.store;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.sqlite.SQLiteConfig;

/** The open database of a data directory. Safe for many threads; reads do not wait for writes. */
public final class Store implements AutoCloseable {
  /** Raised, with a migration, whenever a table or the encoding of a value in one changes. */
  static final int FORMAT_VERSION = 1;

  private static final String FILE = "sluice.db";

  /** "Slui", which tells the file from other programs' databases. */
  private static final int APPLICATION_ID = 0x536c7569;

  private static final long LARGEST_IDLE_WAL = 64 << 20;

  /** Some statements on a connection. */
  @FunctionalInterface
  interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  private final Path directory;
  private final DirectoryLock lock;
  private final Sql writer;
  private final Sql reader;

  private Store(Path directory, DirectoryLock lock, Sql writer, Sql reader) {
    this.directory = directory;
    this.lock = lock;
    this.writer = writer;
    this.reader = reader;
  }

  /** Makes the directory and the database if they are missing. */
  public static Store open(Path directory) {
    DirectoryLock lock = DirectoryLock.take(directory);
    Sql writer = null;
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
      prepare(writer, directory);
      lock.mark();
      return new Store(directory, lock, writer, connect(directory));
    } catch (SQLException | IOException | SluiceException e) {
      if (writer != null) {
        writer.close();
      }
      lock.close();
      throw e instanceof SluiceException known ? known : failure(directory, "opened", e);
    }
  }

  @Override
  public void close() {
    synchronized (reader) {
      reader.close();
    }
    synchronized (writer) {
      writer.close();
    }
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

  private static Sql connect(Path directory) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.setGetGeneratedKeys(false);
    return new Sql(config.createConnection("jdbc:sqlite:" + directory.resolve(FILE).toUri()));
  }

  private static void prepare(Sql sql, Path directory) throws SQLException {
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
    if (empty) {
      sql.transaction(Store::create);
    }
  }

  private static int create(Sql sql) throws SQLException {
    for (List<String> schema :
        List.of(
            CatalogTable.SCHEMA, JournalTable.SCHEMA, CheckpointTable.SCHEMA, JobTable.SCHEMA)) {
      for (String statement : schema) {
        sql.update(statement);
      }
    }

    sql.update("PRAGMA application_id = " + APPLICATION_ID);
    return sql.update("PRAGMA user_version = " + FORMAT_VERSION);
  }

  private static SluiceException failure(Path directory, String action, Exception cause) {
    return new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "The data directory %s cannot be %s: %s".formatted(directory, action, cause.getMessage()),
        cause);
  }
}
