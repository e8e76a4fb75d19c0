package io.sluice.tck.databases;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.postgres.Postgres;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PostgresSuite extends DatabaseSuite {
  @Override
  TestDatabase create() throws Exception {
    Postgres postgres = new Postgres();
    postgres.execute("CREATE EXTENSION citext", "CREATE TYPE mood AS ENUM ('calm', 'busy')");
    return postgres;
  }

  @Override
  public String caselessText() {
    return "citext";
  }

  @Override
  public String localTimestamp() {
    return "timestamp(3)";
  }

  @Override
  public String binary() {
    return "bytea";
  }

  @Override
  public String serial() {
    return "id serial PRIMARY KEY";
  }

  @Override
  public String[] retypeName() {
    return new String[] {"ALTER TABLE t ALTER name TYPE text"};
  }

  @Override
  public String[] refusingTrigger() {
    return new String[] {
      """
      CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN IF NEW.n = 13 THEN RAISE ''unlucky''; END IF; RETURN NEW; END'
      """,
      "CREATE TRIGGER refuse BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION refuse()"
    };
  }

  @Test
  void itsOwnTypesAreReadAndAKeyItCannotTakeCostsOnlyItsEvent() throws SQLException {
    String id = new UUID(0, 1).toString();
    plant.table(
        "(id uuid, \"Mood\" mood, seen timestamptz, tags text[], extra jsonb)",
        "INSERT INTO t VALUES ('"
            + id
            + "', 'busy', '2024-03-02 14:00+02', '{a,NULL}', '{\"a\":1}')",
        "INSERT INTO t (\"Mood\", seen) VALUES ('calm', 'infinity')");
    String columns = "id STRING, mood STRING, seen DATETIME, tags ARRAY(STRING), extra STRING";
    String row = id + "|busy|2024-03-02 12:00:00.000|[\"a\",null]|{\"a\": 1}";
    plant.lookup(columns, "STRING");
    assertThat(plant.find("id", "('" + id + "'), ('a'' OR true --')"))
        .satisfiesExactly(
            found -> assertThat(found).isEqualTo(row),
            warning -> assertThat(warning).contains("uuid"));
    plant.lookup(columns, "STRING");
    assertThat(plant.find("mood", "('calm'), ('busy')"))
        .satisfiesExactly(
            found -> assertThat(found).isEqualTo(row),
            warning -> assertThat(warning).contains("seen"));
  }

  @Test
  void aLockedTableIsReportedAndWaitedFor() throws SQLException {
    assertWaitsFor("LOCK TABLE t");
  }

  @Test
  void aWrongPasswordFailsTheQuery() throws SQLException {
    assertRefusesLogin(database.url(), "not-s3cret");
  }

  @Test
  void aTimeKeyThatTheColumnRoundsIsRefused() throws SQLException {
    assertRefusesRoundedTimes("timestamp(0)", "2024-03-02 14:00:00");
  }

  @Test
  void otherKeysThatTheColumnChangesAreRefused() throws SQLException {
    String id = "'00000000-0000-0000-0000-00000000000";
    String[][] keys = {
      {"numeric(4, 1)", "FLOAT", "1.5", "1.54"},
      {"real", "FLOAT", "0.5", "0.500000001"},
      {"char(5)", "STRING", "'a'", "'a '"},
      {"varchar(1)", "STRING", "'a'", "'a '"},
      {"uuid", "STRING", id + "a'", id + "A'"}
    };
    for (String[] key : keys) {
      plant.table("(k " + key[0] + " UNIQUE, v int)");
      plant.sums(key[1]);
      plant.insert("(%s, 1), (%s, 10)".formatted(key[2], key[3]));
      plant.awaitRows("SELECT v FROM t", "1");
    }
  }

  @Test
  void keysOfItsOwnTypesFindTheirRows() throws SQLException {
    plant.table("(a int[], j jsonb, z timestamptz, m mood, v int, UNIQUE (a, j, z, m))");
    plant.sinkOf(
        "z DATETIME, m STRING, v BIGINT",
        "SELECT STREAM ARRAY[1, 2] AS a, '{\"b\":1,\"aa\":[2]}' AS j, z, m, v FROM s",
        "KEY='a, j, z, m'");
    for (int v = 1; v <= 2; v++) {
      plant.insert("('2024-03-02 14:00:00.123', 'calm', " + v + ")");
      plant.awaitRows("SELECT v FROM t", String.valueOf(v));
    }
  }

  @Test
  void onConflictIsUsedOnlyWithAnIndexThatItTakes() throws SQLException {
    database.execute(
        """
        CREATE FUNCTION mark() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN NEW.v := NEW.v + (current_query() LIKE ''%ON CONFLICT%'')::int * 100; RETURN NEW; END'
        """);
    Map<String, String> stored =
        Map.of(
            "ALTER TABLE t ADD PRIMARY KEY (k)", "101",
            "CREATE UNIQUE INDEX ON t (k) INCLUDE (v)", "101",
            "ALTER TABLE t ADD UNIQUE (k) DEFERRABLE", "1",
            "ALTER TABLE t ADD UNIQUE (k, v)", "1",
            "CREATE UNIQUE INDEX ON t (k) WHERE v > 0", "1");
    for (Map.Entry<String, String> index : stored.entrySet()) {
      plant.table(
          "(v int, k int)",
          index.getKey(),
          "CREATE TRIGGER mark BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION mark()");
      plant.sums("BIGINT");
      plant.insert("(1, 1)");
      plant.awaitRows("SELECT v FROM t", index.getValue());
    }
  }

  @Test
  void anOutageAfterARefusedRowRepeatsNoOther() throws SQLException {
    plant.table(
        "(n int CHECK (n <> 2))",
        "CREATE SEQUENCE tries",
        """
        CREATE FUNCTION stumble() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN IF NEW.n = 4 AND nextval(''tries'') < 3 THEN RAISE disk_full; END IF; RETURN NEW; END'
        """,
        "CREATE TRIGGER stumble BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION stumble()");
    plant.sink("n BIGINT");
    plant.insert("(1), (2), (3), (4)");
    plant.awaitRows("SELECT * FROM t", "1", "3", "4");
    plant.awaitErrors("t_n_check");
  }
}
