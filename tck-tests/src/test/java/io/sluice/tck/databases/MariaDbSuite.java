package io.sluice.tck.databases;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MariaDbSuite extends DatabaseSuite {
  @Override
  TestDatabase create() throws Exception {
    return new MariaDb();
  }

  @Override
  public String caselessText() {
    return "varchar(20)";
  }

  @Override
  public String localTimestamp() {
    return "datetime(3)";
  }

  @Override
  public String binary() {
    return "varbinary(9)";
  }

  @Override
  public String serial() {
    return "id int AUTO_INCREMENT PRIMARY KEY";
  }

  @Override
  public String[] retypeName() {
    return new String[] {"ALTER TABLE t MODIFY name char(30)"};
  }

  @Override
  public String[] refusingTrigger() {
    return new String[] {
      """
      CREATE TRIGGER refuse BEFORE INSERT ON t FOR EACH ROW
      IF NEW.n = 13 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'unlucky', MYSQL_ERRNO = 30001; END IF
      """
    };
  }

  @Test
  void aTimestampIsWrittenAsItsInstantWhateverTheZones() throws SQLException {
    plant.table("(k timestamp(3) PRIMARY KEY, v int)");
    plant.sums("DATETIME", "TIME_ZONE='-05:00'");
    for (int sum = 1; sum <= 2; sum++) {
      plant.insert("('2024-03-10 02:30:00.250', 1)");
      plant.awaitRows("SELECT unix_timestamp(k), v FROM t", "1710037800.250|" + sum);
    }
    plant.table("(n int, at datetime DEFAULT now())");
    plant.sink("n BIGINT");
    plant.insert("(1)");
    plant.awaitRows("SELECT abs(timestampdiff(MINUTE, at, now())) < 30 FROM t", "1");
  }

  @Test
  void aTimestampIsReadAndFoundAsItsInstant() throws SQLException {
    plant.table("(k timestamp(3))", "INSERT INTO t VALUES ('2024-03-10 04:30:00.250')");
    plant.lookup("k DATETIME", "DATETIME", "TIME_ZONE='-05:00'");
    assertThat(plant.find("k", "('2024-03-10 02:30:00.250'), ('2024-03-10 04:30:00.250')"))
        .containsExactly("2024-03-10 02:30:00.250");
  }

  @Test
  void itsOwnTypesAreReadAsTheirValues() throws SQLException {
    plant.table(
        "(k tinyint(1), flag tinyint(1), y year, b bit(1), u bigint unsigned, e enum('a', 'b'), j"
            + " json, id uuid, zero datetime)",
        "INSERT INTO t VALUES (5, 1, 2024, 1, 18446744073709551615, 'b', '{}', '"
            + new UUID(0, 1)
            + "', 0)");
    plant.lookup(
        "k BIGINT, flag BOOLEAN, y BIGINT, b BOOLEAN, u DECIMAL(20, 0), e STRING, j STRING, id"
            + " STRING, zero DATETIME",
        "BIGINT");
    assertThat(plant.find("k", "(1), (5)"))
        .containsExactly("5|true|2024|true|18446744073709551615|b|{}|" + new UUID(0, 1) + "|null");
  }

  @Test
  void aValueThatIsNoTimeOrAKeyOutsideTheCharacterSetCostsOnlyItsEvent() throws SQLException {
    plant.table(
        "(k varchar(5) CHARACTER SET latin1, span time, d date, at datetime)",
        """
        INSERT INTO t VALUES ('a', '30:00:00', NULL, NULL), ('b', '-01:00:00', NULL, NULL),
          ('c', NULL, '2024-00-00', NULL), ('d', NULL, NULL, '2024-00-00 10:00:00'), ('é', '10:00:00', NULL, NULL)
        """);
    plant.lookup("k STRING, span TIME, d DATE, \"at\" DATETIME", "STRING");
    assertThat(plant.find("k", "('a'), ('b'), ('c'), ('d'), ('😀'), ('é')"))
        .filteredOn(row -> row.contains("|"))
        .containsExactly("é|10:00:00.000|null|null");
    plant.awaitErrors("30:00:00");
  }

  @Test
  void aValueThatItCannotHoldCostsOnlyItsRow() throws SQLException {
    plant.table("(e enum('a', 'b'), l varchar(3) CHARACTER SET latin1, f double, n tinyint)");
    plant.sink("e STRING, l STRING, f FLOAT, n STRING");
    plant.insert(
        """
        ('a', 'é', 1, '1'), ('c', 'x', 1, '1'), ('a', '😀', 1, '1'), ('a', 'long', 1, '1'),
        ('a', 'x', CAST('NaN' AS DOUBLE), '1'), ('a', 'x', 1, '300'), ('a', 'x', 1, '1x'), ('b', 'x', 2, '2')
        """);
    plant.awaitRows("SELECT * FROM t", "a|é|1|1", "b|x|2|2");
    plant.awaitErrors("column 'e'", "no value NaN");
  }

  @Test
  void largeRowsAreWrittenAndOneOverThePacketLimitIsRefused() throws SQLException {
    plant.table("(n int, body longtext)");
    plant.sinkOf("n BIGINT", "SELECT STREAM n, repeat('x', CAST(n AS INTEGER)) AS body FROM s");
    plant.insert("(1000000), ".repeat(20) + "(16777216), (1)");
    plant.awaitRows("SELECT count(*), sum(length(body)) FROM t", "21|20000001");
  }

  @Test
  void aReadOnlyServerIsWaitedFor() throws SQLException {
    plant.table("(n int)", "SET GLOBAL read_only = 1");
    try {
      plant.sink("n BIGINT");
      plant.insert("(1)");
      plant.sluice().awaitStatus("sys.queries", "is unavailable");
    } finally {
      database.execute("SET GLOBAL read_only = 0");
    }
    plant.awaitRows("SELECT * FROM t", "1");
  }

  @Test
  void aTableWithNoTransactionsGetsEachRowOnceAndNoKey() throws SQLException {
    plant.table("(k int, v int CHECK (v <> 3)) ENGINE=MyISAM");
    plant.sink("v BIGINT");
    plant.insert("(1), (2), (3), (4)");
    plant.awaitRows("SELECT v FROM t", "1", "2", "4");
    plant.sums("BIGINT");
    plant.insert("(1, 1)");
    plant.sluice().awaitStatus("sys.queries", "has no transactions");
  }

  @Test
  void aKeyThatDiffersByAnAccentOrASpaceOrIsReplacedByANumberIsRefused() throws SQLException {
    plant.table("(k varchar(9) PRIMARY KEY, v int)");
    plant.sums("STRING");
    plant.insert("('e', 1), ('é', 10), ('e ', 10)");
    plant.awaitRows("SELECT * FROM t", "e|1");
    plant.awaitErrors("the key 'é'", "the key 'e '");
    plant.table("(k int AUTO_INCREMENT PRIMARY KEY, v int)");
    plant.sums("BIGINT");
    plant.insert("(0, 10), (NULL, 10), (50, 1)");
    plant.awaitRows("SELECT * FROM t", "50|1");
  }

  @Test
  void aTimeKeyThatTheColumnCutsIsRefused() throws SQLException {
    assertRefusesRoundedTimes("datetime", "2024-03-02 14:00:00");
    assertRefusesRoundedTimes("timestamp NULL", "2024-03-02 16:00:00");
  }

  @Test
  void aLockedTableIsReportedAndWaitedFor() throws SQLException {
    assertWaitsFor("LOCK TABLES t WRITE");
  }

  @Test
  void aWrongPasswordFailsTheQuery() throws SQLException {
    assertRefusesLogin(database.url(), "not-s3cret");
  }

  @Test
  void aWrongDatabaseFailsTheQuery() throws SQLException {
    assertRefusesLogin(database.url() + "s", TestDatabase.PASSWORD);
  }
}
