package io.sluice.gateway.shell;

import io.sluice.jdbc.SluiceDriver;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;

/** Where the shell connects, and as whom. */
public final class Target {
  private final String url;

  public Target(String url) {
    this.url = url;
  }

  /** The same target with one more property. */
  public Target with(String key, String value) {
    String encoded = URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20");
    return new Target(url + (url.contains("?") ? "&" : "?") + key + "=" + encoded);
  }

  public boolean has(String key) {
    return url.matches("(?is).*[?&]" + key + "=.*");
  }

  Connection connect() throws SQLException {
    Connection connection = new SluiceDriver().connect(url, null);
    if (connection == null) {
      throw new SQLException(
          "A Sluice URL starts with jdbc:sluice:, as in jdbc:sluice://127.0.0.1:8765; SQL goes"
              + " after -e",
          "08001");
    }
    return connection;
  }

  /** May hold a password. */
  String url() {
    return url;
  }

  @Override
  public String toString() {
    return url.split("\\?", 2)[0];
  }
}
