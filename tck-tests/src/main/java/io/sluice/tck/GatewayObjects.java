package io.sluice.tck;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Lists and drops the objects of a gateway. */
record GatewayObjects(Connection connection) {
  /** Dependents come first. */
  private enum Kind {
    QUERY("QUERIES"),
    VIEW("VIEWS"),
    SINK("SINKS"),
    STREAM("STREAMS"),
    TABLE("TABLES"),
    CONNECTION("CONNECTIONS"),
    SCHEMA("SCHEMAS");

    private final String plural;

    Kind(String plural) {
      this.plural = plural;
    }
  }

  record Entry(String kind, String name) {
    @Override
    public String toString() {
      return kind + " " + name;
    }
  }

  List<Entry> entries() throws SQLException {
    List<Entry> entries = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      try (Statement statement = connection.createStatement();
          ResultSet names = statement.executeQuery("SHOW " + kind.plural)) {
        while (names.next()) {
          if (kind != Kind.QUERY || names.getString("kind").equals("standing")) {
            entries.add(new Entry(kind.name(), names.getString(1)));
          }
        }
      }
    }
    return entries;
  }

  void empty() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (Entry entry : entries()) {
        // An earlier CASCADE may have taken it.
        statement.execute(
            "DROP %s IF EXISTS \"%s\" CASCADE"
                .formatted(entry.kind(), entry.name().replace("\"", "\"\"")));
      }
    }
  }
}
