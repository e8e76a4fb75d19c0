package io.sluice.tck.databases;

import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.ErrorCode;
import io.sluice.tck.Results;
import io.sluice.tck.outside.Sluice;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What lookup tables do on every database. */
interface LookupContract {
  Plant plant();

  /** A type of text whose {@code =} ignores case. */
  String caselessText();

  /** The type of a date and time with no zone, to the millisecond. */
  String localTimestamp();

  String binary();

  /** Makes {@code t.name} a column of another type that holds the same text. */
  String[] retypeName();

  default void createMachines() throws SQLException {
    plant()
        .table(
            "(id int, name varchar(20))",
            "INSERT INTO t VALUES (1, 'press'), (2, 'saw'), (3, 'drill'), (3, 'oven')");
    plant().lookup("Id BIGINT, name STRING", "BIGINT");
  }

  @Test
  default void innerAndLeftJoinsGiveTheTablesRows() throws SQLException {
    createMachines();
    ResultSet left =
        plant()
            .sluice()
            .query(
                "SELECT STREAM s.k, m.name FROM s LEFT JOIN m FOR SYSTEM_TIME AS OF s.rowtime ON"
                    + " m.id = s.k");
    assertThat(plant().find("id", "(2), (9), (NULL), (3), (5000000000)"))
        .containsExactly("2|saw", "3|drill", "3|oven");
    assertThat(rest(left))
        .containsExactly("2|saw", "9|null", "null|null", "3|drill", "3|oven", "5000000000|null");
  }

  @Test
  default void everyTypeIsReadAndFound() throws SQLException {
    plant()
        .table(
            "(a %s, b date, c time(3), d char(5), e %s, f numeric(5, 2), g boolean, h varchar(5), i float4, j double precision)"
                .formatted(localTimestamp(), binary()),
            // The tests' JVM skips this local time.
            "INSERT INTO t VALUES ('2024-03-10 02:30:01.5', '1970-01-03', '00:00:04', 'ab', NULL,"
                + " 10.5, TRUE, '42', 0.1, 0.1)");
    try (Connection connection = plant().database().connect();
        PreparedStatement update = connection.prepareStatement("UPDATE t SET e = ?")) {
      update.setBytes(1, new byte[] {7});
      update.execute();
    }
    String[][] columns = {
      {"a", "DATETIME", "'2024-03-10 01:30:01.500'"},
      {"b", "DATE", "'1970-01-03'"},
      {"c", "TIME", "'00:00:04'"},
      {"d", "STRING", "'ab'"},
      {"e", "BYTEA", "X'07'"},
      {"f", "DECIMAL(5, 2)", "10.5"},
      {"g", "BOOLEAN", "TRUE"},
      {"h", "BIGINT", "42"},
      {"i", "FLOAT", "0.1"},
      {"j", "FLOAT", "0.1"}
    };
    String declared =
        Stream.of(columns)
            .map(column -> column[0] + " " + column[1])
            .collect(Collectors.joining(", "));
    for (String[] column : columns) {
      plant().lookup(declared, column[1], "TIME_ZONE='+01:00'");
      assertThat(plant().find(column[0], "(" + column[2] + ")"))
          .as(column[0])
          .containsExactly(
              "2024-03-10 01:30:01.500|1970-01-03|00:00:04.000|ab|07|10.50|true|42|0.1|0.1");
    }
  }

  @Test
  default void manyCompoundKeysMatchAsAScanBySluicesEqualityWould() throws SQLException {
    Random random = new Random(1);
    Supplier<String> key =
        () ->
            "(%d, '%s')"
                .formatted(
                    random.nextInt(200),
                    List.of("x", "X", "x ", "'' OR 1 --").get(random.nextInt(4)));
    List<String> stored = Stream.generate(key).limit(500).toList();
    List<String> asked = Stream.generate(key).limit(900).toList();
    plant()
        .table(
            "(a int, b " + caselessText() + ")",
            "INSERT INTO t VALUES " + String.join(", ", stored));
    plant().lookup("a BIGINT, b STRING", "BIGINT, b STRING");
    assertThat(plant().find("b = s.b AND m.a", String.join(", ", asked)))
        .isEqualTo(
            asked.stream()
                .flatMap(each -> stored.stream().filter(each::equals))
                .map(
                    each ->
                        each.substring(1, each.length() - 2).replace(", '", "|").replace("''", "'"))
                .toList());
  }

  @Test
  default void anUnavailableDatabaseStallsOnlyItsOwnQueryAndLosesNothing() throws Exception {
    createMachines();
    ResultSet joined = plant().join("id");
    ResultSet neighbour = plant().sluice().query("SELECT STREAM k FROM s");
    plant().insert("(1)");
    assertThat(take(joined, 1)).containsExactly("1|press");
    plant().database().stop();
    try {
      plant().insert("(2)");
      Sluice.awaitWarning(joined, "unavailable");
      assertThat(warnings(joined)).noneMatch(text -> text.contains(TestDatabase.PASSWORD));
      plant().insert("(1)");
      assertThat(take(neighbour, 3)).containsExactly("1", "2", "1");
      assertThat(warnings(neighbour)).isEmpty();
    } finally {
      plant().database().start();
    }
    assertThat(take(joined, 2)).containsExactly("2|saw", "1|press");
  }

  @Test
  default void aLookupOutlivesAlterTableUntilItsColumnIsGone() throws SQLException {
    createMachines();
    ResultSet joined = plant().join("id");
    for (String[] change :
        List.of(retypeName(), new String[] {"ALTER TABLE t ADD hall int"}, new String[0])) {
      // PostgreSQL's driver has the server keep a statement's plan from its fifth run.
      for (int run = 0; run < 8; run++) {
        plant().insert("(2)");
        assertThat(take(joined, 1)).containsExactly("2|saw");
      }
      plant().database().execute(change);
    }
    plant().database().execute("ALTER TABLE t DROP COLUMN name");
    plant().insert("(2)");
    assertThatThrownBy(joined::next).hasMessageContaining("no column name");
  }

  @Test
  default void aMissingTableFailsTheLookup() throws SQLException {
    createMachines();
    plant().database().execute("DROP TABLE t");
    Results.assertFails(ErrorCode.OBJECT_NOT_FOUND.sqlState(), () -> plant().find("id", "(1)"))
        .hasMessageContaining("The table t cannot be read");
  }
}
