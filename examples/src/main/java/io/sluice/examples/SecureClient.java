package io.sluice.examples;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/**
 * Logs in to a gateway over TLS, and lists its streams. The password is {@code $SLUICE_PASSWORD}:
 *
 * <pre>java -cp sluice-jdbc.jar SecureClient.java jdbc:sluice://HOST:PORT USER cert.pem</pre>
 */
public final class SecureClient {
  private SecureClient() {}

  public static void main(String[] arguments) throws SQLException {
    if (arguments.length != 3) {
      throw new IllegalArgumentException("Give a URL, a user and the certificate file to trust");
    }
    Properties login = new Properties();
    login.setProperty("user", arguments[1]);
    login.setProperty(
        "password", requireNonNull(System.getenv("SLUICE_PASSWORD"), "Set SLUICE_PASSWORD"));
    login.setProperty("ssl", "true");
    // Leave this out if the JVM trusts the certificate's issuer.
    login.setProperty("sslRootCert", arguments[2]);

    try (Connection connection = DriverManager.getConnection(arguments[0], login);
        Statement statement = connection.createStatement();
        ResultSet streams = statement.executeQuery("SHOW STREAMS")) {
      System.out.println("Logged in as " + connection.getMetaData().getUserName());
      while (streams.next()) {
        System.out.println(streams.getString("name"));
      }
    }
  }
}
