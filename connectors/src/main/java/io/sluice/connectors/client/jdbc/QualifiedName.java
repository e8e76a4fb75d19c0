package io.sluice.connectors.client.jdbc;

import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SourceType;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The name of an outside table: up to three parts, each plain or in double quotes. */
public record QualifiedName(List<String> parts) {
  private static final String PART = "[\\p{L}\\p{N}_$-]++|\"(?:[^\"\\p{Cntrl}]|\"\")++\"";
  private static final Pattern ONE = Pattern.compile(PART);
  private static final Pattern WHOLE =
      Pattern.compile("(?:" + PART + ")(?:\\.(?:" + PART + ")){0,2}");

  public static QualifiedName of(Options options) {
    return parse(options.get(SourceType.DATASOURCE))
        .orElseThrow(
            () ->
                options.refuse(
                    SourceType.DATASOURCE,
                    "it must name a table or view, as in 'machines' or 'plant.\"Old Machines\"'"));
  }

  private static Optional<QualifiedName> parse(String text) {
    return Optional.of(text.strip())
        .filter(WHOLE.asMatchPredicate())
        .map(
            name ->
                new QualifiedName(ONE.matcher(name).results().map(part -> part.group()).toList()));
  }

  /** The parts without quotes, a plain one in the case that the database gives to plain names. */
  List<String> stored(DatabaseMetaData database) throws SQLException {
    List<String> stored = new ArrayList<>();
    for (String part : parts) {
      if (part.startsWith("\"")) {
        stored.add(part.substring(1, part.length() - 1).replace("\"\"", "\""));
      } else if (database.storesUpperCaseIdentifiers()) {
        stored.add(part.toUpperCase(Locale.ROOT));
      } else {
        stored.add(database.storesLowerCaseIdentifiers() ? part.toLowerCase(Locale.ROOT) : part);
      }
    }
    return stored;
  }

  String toSql(DatabaseMetaData database, JdbcDialect dialect) throws SQLException {
    StringJoiner sql = new StringJoiner(".");
    for (String part : stored(database)) {
      sql.add(dialect.quote(part, database));
    }
    return sql.toString();
  }

  @Override
  public String toString() {
    return String.join(".", parts);
  }
}
