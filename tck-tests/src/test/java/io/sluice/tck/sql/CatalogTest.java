package io.sluice.tck.sql;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Creating, replacing and dropping objects that others depend on or read. */
class CatalogTest {
  private static final String BOOK = "'syntax = \"proto3\"; message Book { string title = 1; }'";

  private Database database;

  @BeforeEach
  void declareAChainOfStreams() throws SQLException {
    database = new Database();
    database.run(
        "CREATE STREAM base (v BIGINT) WITH (TYPE='memory')",
        "CREATE STREAM doubled AS SELECT STREAM v * 2 AS w FROM base",
        "CREATE STREAM big AS SELECT STREAM w FROM doubled WHERE w > 2");
  }

  @AfterEach
  void disconnect() throws SQLException {
    database.close();
  }

  @Test
  void aDropWithDependentsNeedsCascade() throws SQLException {
    ResultSet result = database.query("SELECT STREAM w FROM big");

    database
        .assertRefused("2BP01", "DROP STREAM base")
        .hasMessageContainingAll("doubled", "CASCADE");
    database.run("INSERT INTO base VALUES (1), (2)");
    assertThat(take(result, 1)).containsExactly("4");

    database.run("DROP STREAM BASE CASCADE");
    assertFails("55000", result::next).hasMessageContaining("dropped");
    assertThat(names("STREAMS")).isEmpty();
  }

  @Test
  void droppingADerivedStreamEndsOnlyItsOwnResults() throws SQLException {
    ResultSet derived = database.query("SELECT STREAM w FROM big");
    ResultSet base = database.query("SELECT STREAM v FROM base");

    database.run("DROP STREAM doubled CASCADE", "INSERT INTO base VALUES (5)");

    assertFails("55000", derived::next);
    assertThat(take(base, 1)).containsExactly("5");
    assertThat(names("STREAMS")).containsExactly("base");
  }

  @Test
  void aTakenOrMissingNameIsAnErrorUnlessAllowedFor() throws SQLException {
    ResultSet result = database.query("SELECT STREAM v FROM base");

    database
        .assertRefused("42710", "CREATE STREAM Base () WITH (TYPE='memory')")
        .hasMessageContaining("base");
    database.assertRefused("42704", "DROP STREAM absent").hasMessageContaining("absent");
    database.run(
        "CREATE STREAM IF NOT EXISTS base (other STRING) WITH (TYPE='memory')",
        "DROP STREAM IF EXISTS absent",
        "INSERT INTO base VALUES (1)");

    assertThat(database.rows("DESCRIBE base")).containsExactly("v|BIGINT");
    assertThat(take(result, 1)).containsExactly("1");
  }

  @Test
  void aReplacementThatADependentCannotSurviveChangesNothing() throws SQLException {
    ResultSet result = database.query("SELECT STREAM w FROM big");

    database
        .assertRefused("2BP01", "CREATE OR REPLACE STREAM base (other BIGINT) WITH (TYPE='memory')")
        .hasMessageContaining("doubled");
    database
        .assertRefused("2BP01", "CREATE OR REPLACE STREAM doubled AS SELECT STREAM v FROM base")
        .hasMessageContaining("big");
    database.run("INSERT INTO base VALUES (3)");

    assertThat(take(result, 1)).containsExactly("6");
  }

  @Test
  void aReplacementEndsOpenResultsAndReachesDependents() throws SQLException {
    ResultSet before = database.query("SELECT STREAM w FROM big");

    database.run("CREATE OR REPLACE STREAM base (v FLOAT) WITH (TYPE='memory')");
    ResultSet after = database.query("SELECT STREAM w FROM big");
    database.run("INSERT INTO base VALUES (1.25)");

    assertFails("55000", before::next).hasMessageContaining("replaced");
    assertThat(take(after, 1)).containsExactly("2.5");
    assertThat(database.rows("DESCRIBE big")).containsExactly("w|FLOAT");
  }

  @Test
  void aStreamCannotBeDerivedFromItself() throws SQLException {
    assertThatThrownBy(
            () -> database.run("CREATE OR REPLACE STREAM doubled AS SELECT STREAM w FROM big"))
        .isInstanceOfSatisfying(SQLException.class, e -> assertThat(Messages.isClean(e)).isTrue())
        .hasMessageContainingAll("doubled", "itself");

    assertThat(database.rows("SHOW CREATE STREAM doubled"))
        .singleElement()
        .asString()
        .contains("FROM base");
  }

  @Test
  void aShownDefinitionCreatesTheSameStream() throws SQLException {
    database.run(
        """
        CREATE STREAM "odd 'name" ("a b" ARRAY(STRUCT(value DECIMAL(5, 2))), timestamp DATETIME)
        WITH (type="memory", Timestamp='timestamp', CtiDelay='2s', KEY='it''s')\
        """);
    List<String> definition = database.rows("SHOW CREATE STREAM \"odd 'name\"");
    List<String> columns = database.rows("DESCRIBE \"odd 'name\"");

    database.run("DROP STREAM \"odd 'name\"", definition.get(0));

    assertThat(database.rows("SHOW CREATE STREAM \"odd 'name\"")).isEqualTo(definition);
    assertThat(database.rows("DESCRIBE \"odd 'name\"")).isEqualTo(columns).hasSize(2);
  }

  @Test
  void connectionsAndSchemasHaveTheirOwnNamesAndDependents() throws SQLException {
    database.run(
        "CREATE CONNECTION base WITH (TYPE='mqtt', SERVER='tcp://broker.example:1883')",
        "CREATE PROTOBUF SCHEMA base AS " + BOOK,
        "CREATE STREAM books () WITH (DATASOURCE='t', CONF_KEY='base', FORMAT='protobuf',"
            + " SCHEMAID='base.Book')");
    assertThat(database.rows("DESCRIBE books")).containsExactly("title|STRING");

    database.assertRefused("2BP01", "DROP CONNECTION base").hasMessageContaining("books");
    database.assertRefused("2BP01", "DROP SCHEMA base").hasMessageContaining("books");
    database
        .assertRefused(
            "2BP01", "CREATE OR REPLACE PROTOBUF SCHEMA base AS " + BOOK.replace("Book", "Film"))
        .hasMessageContaining("books");
    database.run("CREATE OR REPLACE PROTOBUF SCHEMA base AS " + BOOK.replace("title", "author"));
    assertThat(database.rows("DESCRIBE books")).containsExactly("author|STRING");

    database.run("DROP CONNECTION base CASCADE");
    assertThat(names("STREAMS")).containsExactlyInAnyOrder("base", "doubled", "big");
    assertThat(names("CONNECTIONS")).isEmpty();
    assertThat(names("SCHEMAS")).containsExactly("base");
  }

  @Test
  void aPasswordIsNeverShown() throws SQLException {
    database.run(
        "CREATE CONNECTION c WITH (TYPE='mqtt', SERVER='tcp://broker.example', USERNAME='ann',"
            + " pass_word='sesame')");

    for (String sql : List.of("SHOW CONNECTIONS", "SHOW CREATE CONNECTION c")) {
      assertThat(database.rows(sql))
          .singleElement()
          .asString()
          .contains("ann")
          .doesNotContain("sesame");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE CONNECTION c WITH (TYPE='mqtt', PASSWORD='sesame', QOS=7)",
        "CREATE CONNECTION c WITH (TYPE='mqtt', PASWORD='sesame')",
        "CREATE CONNECTION c WITH (TYPE='mqtt', PASSWORD 'sesame')",
        "CREATE CONNECTION c WITH (TYPE='mqtt', PASSWORD='sesame' QOS=1)",
        "CREATE CONNECTION c WITH (TYPE='mqtt', PASSWORD='sesame)",
        "CREATE CONNECTION c WITH (TYPE='mqtt', PASSWORD='sesame', PASSWORD='sesame')",
        "CREATE CONNECTION c WITH (TYPE='mqtt', SERVER='tpc://ann:sesame@broker.example')",
        "CREATE STREAM t () WITH (DATASOURCE='t', PASSWORD='sesame')"
      })
  void anErrorDoesNotRepeatAPassword(String sql) {
    assertThatThrownBy(() -> database.run(sql))
        .isInstanceOf(SQLException.class)
        .hasMessageNotContaining("sesame");
  }

  private List<String> names(String kind) throws SQLException {
    return database.rows("SHOW " + kind).stream().map(row -> row.split("\\|", 2)[0]).toList();
  }
}
