package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which row of a file names the fields of a schemaless stream. */
class SchemalessHeaderTest {
  private static final String NUMBERS = "name,city,n\nann,Oslo,1\nbob,Rome,2\n";
  private static final String TEXTS = "name,city,role\nann,Oslo,dev\nbob,Rome,ops\n";

  @TempDir private Path files;
  private Database db;

  @BeforeEach
  void open() throws SQLException {
    db = new Database(Map.of("filesDir", files));
  }

  @AfterEach
  void close() throws SQLException {
    db.close();
  }

  @Test
  void aTitleIsNoHeaderAndNoEventIsOne() throws Exception {
    for (String text :
        List.of(
            "Staff,North,\n" + NUMBERS,
            "Staff,,North\nSerial,123,\n,,\n" + NUMBERS,
            "Staff list, North site, March\nBy Ann, for Bob, in haste\n" + NUMBERS,
            "Staff list, North site, March, final\n" + NUMBERS,
            "Export,2024-03-02,North\n" + NUMBERS,
            "Staff,North,March\n\n" + NUMBERS,
            "Staff,North,March\n,,\n" + NUMBERS,
            "Staff,North,\nname,city,temp °C\nann,Oslo,1\nbob,Rome,2\n",
            "Staff,North,\n" + TEXTS,
            "Staff,North,March,\nname,city,unit,n\nann,Oslo,kg,1\nbob,Rome,g,2\n",
            "# Made today, by Ann, in haste\n" + TEXTS,
            "# name,city,role\n" + TEXTS,
            "# name,city,role\nann,Oslo,dev\nbob,Rome,dev\n",
            "name,city,role\n\nann,Oslo,dev\nbob,Rome,ops\n",
            "name,city,role,note\nann,Oslo,dev\nbob,Rome,ops\n",
            "name,city,n,note\nann,Oslo,ERR\nbob,Rome,2\n",
            "name,city,n,note\nann,Oslo,NA\nbob,Rome,2\n",
            "Name,City,N\nann,Oslo,unknown\nbob,Rome,2\n",
            "Name,City,N\nann,Oslo,unavailable\nbob,Rome,2\n",
            "name,city,top_n\nann,Oslo,many\nbob,Rome,2\n",
            "name,,city\nann,x,Oslo\nbob,y,Rome\n",
            "name,city,n,note\ntext,place,kg\nann,Oslo,1\nbob,Rome,2\n",
            ",name,city\n0,ann,Oslo\n1,bob,Rome\n")) {
      stream(text, "", "");
      assertThat(db.rows("SELECT name, city FROM s"))
          .as(text)
          .containsExactly("ann|Oslo", "bob|Rome");
    }
  }

  @Test
  void twoRowsThatMayBothBeTheHeaderAreNamed() throws Exception {
    for (String text :
        List.of(
            "Staff,North,March\n" + NUMBERS,
            "Staff list, North site, March\n" + TEXTS,
            "# " + TEXTS,
            "# name,city,role\nann,Oslo,-\nbob,Rome,ops\n",
            "Name,City,N,Note\nann,Oslo,many\nbob,Rome,2\n")) {
      stream(text, "", "");
      assertThatThrownBy(() -> db.rows("SELECT name FROM s"), text)
          .hasMessageContainingAll("line 1", "line 2", "may be the header");
      stream(text, "name STRING, city STRING", "");
      assertThat(db.rows("SELECT * FROM s")).as(text).containsExactly("ann|Oslo", "bob|Rome");
    }
    stream("Name,N,Note\nann,many\nbob,2\n", "", ", HEADER=true");
    assertThat(db.rows("SELECT name, n FROM s")).containsExactly("ann|many", "bob|2");
  }

  @Test
  void aPhraseDoesNotFillTheGapOfAnAlignedRow() throws Exception {
    String table = "town        n  note\nParis       1  fine\nRome      -22  fair\n";
    for (String row :
        List.of(
            "New York    3",
            "            3  very good",
            "Oslo           very good",
            "Route 66       fine")) {
      for (String columns : List.of("", "town STRING, n BIGINT, note STRING")) {
        stream(table + "Bern        4  fine\n".repeat(row.length() % 2 * 300) + row, columns, "");
        String sql = "SELECT STREAM town, n FROM s WHERE COALESCE(town, '') <> 'Bern'";
        assertThat(db.rows(sql)).as(row).containsExactly("Paris|1", "Rome|-22");
        assertThat(db.warningsOf(sql)).singleElement().asString().contains("write NA");
      }
    }
    stream(table + "Saint-Malo -1  fine\n", "", "");
    assertThat(db.rows("SELECT n FROM s")).containsExactly("1", "-22", "-1");
  }

  @Test
  void aTableOfTextIsCutWhereItsValuesStandUnderTheirNames() throws Exception {
    for (String columns : List.of("", "name STRING, city STRING")) {
      stream("# staff\nname     city\nann      Oslo\nbob      New York\n", columns, "");
      assertThat(db.rows("SELECT name, city FROM s")).containsExactly("ann|Oslo", "bob|New York");
      stream(
          "name  city  job title\nann   Oslo  a dev\n      Rome  a dev\nbob   Rome  an op\n",
          columns,
          "");
      assertThat(db.rows("SELECT name, city FROM s")).containsExactly("ann|Oslo", "bob|Rome");
      assertThat(db.warningsOf("SELECT name FROM s")).singleElement().asString().contains("NA");
    }
    stream("note\nIt rains.  Stay in.\nIt snows.  Go out.\n", "", "");
    assertThat(db.rows("SELECT note FROM s"))
        .containsExactly("It rains.  Stay in.", "It snows.  Go out.");
  }

  @Test
  void aTotalBelowNumbersOrTimesIsNoEvent() throws Exception {
    for (String columns : List.of("", "d STRING, n BIGINT")) {
      for (String rows : List.of("1,20\n2,6\n", "2024-03-01,20\n2024-03-02,6\n")) {
        stream("d,n\n" + rows + "Total,26\n", columns, "");
        assertThat(db.rows("SELECT SUM(n) FROM s")).containsExactly("26");
        assertThat(db.warningsOf("SELECT n FROM s")).singleElement().asString().contains("totals");
      }
      stream("d,n\nused,20\nfree,6\ntotal,26\n", columns, "");
      assertThat(db.rows("SELECT n FROM s WHERE d = 'total'")).containsExactly("26");
    }
  }

  private void stream(String text, String columns, String keys) throws IOException, SQLException {
    Files.writeString(files.resolve("a.csv"), text);
    db.run(
        "DROP STREAM IF EXISTS s",
        "CREATE STREAM s (%s) WITH (TYPE='file', DATASOURCE='a.csv'%s)".formatted(columns, keys));
  }
}
