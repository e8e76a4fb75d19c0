package io.sluice.storage.sqlite;

import io.sluice.storage.Storage;
import java.sql.SQLException;

/**
 * Rewrites the tables of an older format, once the new ones are there. It is one transaction, so a
 * directory is in the old format or the new one whenever the process dies.
 */
@FunctionalInterface
public interface Migration {
  void run(SqliteConnection sql, Storage storage) throws SQLException;
}
