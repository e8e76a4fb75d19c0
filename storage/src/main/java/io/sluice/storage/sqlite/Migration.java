package io.sluice.storage.sqlite;

import io.sluice.storage.Storage;
import java.sql.SQLException;

/**
 * Rewrites the tables of an older format. Both steps are in one transaction, so a directory is in
 * the old format or the new one whenever the process dies.
 */
public interface Migration {
  /** Renames the old tables that are in the way of the new ones. */
  void setAside(SqliteConnection sql) throws SQLException;

  /** Fills the new tables, and drops those that were set aside. */
  void fill(SqliteConnection sql, Storage storage) throws SQLException;
}
