package io.sluice.driver.connector;

import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;

/**
 * Serves one form of URL, and is found by {@link java.util.ServiceLoader}. The thin jar leaves this
 * interface where it is and relocates all other internals, so it must name only JDK types: that
 * lets the thin jar's driver use the server jar's engine.
 */
public interface Connector {
  String REMOTE_PREFIX = "jdbc:sluice://";
  String MEMORY_PREFIX = "jdbc:sluice:mem:";
  String FILE_PREFIX = "jdbc:sluice:file:";

  /** Whether the URL runs the engine in this JVM. */
  static boolean isEmbedded(String url) {
    return url.startsWith(MEMORY_PREFIX) || url.startsWith(FILE_PREFIX);
  }

  /** How the URLs that it serves begin. */
  String prefix();

  Connection connect(String url, Properties properties) throws SQLException;

  /** The properties that it knows, with their defaults. */
  DriverPropertyInfo[] properties();
}
