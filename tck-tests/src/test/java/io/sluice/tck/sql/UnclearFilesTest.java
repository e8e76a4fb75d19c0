package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files whose layout could be taken for another. */
class UnclearFilesTest {
  @TempDir Path files;

  @Test
  void aLayoutIsNotTakenForAnother() throws Exception {
    try (Database db = new Database(Map.of("filesDir", files))) {
      stream(
          db,
          "aligned.csv",
          "",
          "seen              air temp\n2024-01-01 00:00  1.5\n2024-01-01 00:01  2.5\n");
      assertThat(db.rows("SELECT seen, \"air temp\" FROM aligned"))
          .containsExactly("2024-01-01 00:00|1.5", "2024-01-01 00:01|2.5");
      stream(db, "settings.csv", "", "Logger,X1\nSerial,123\n\nt,v\n00:00,1\n00:01,2\n");
      assertThat(db.rows("SELECT v FROM settings")).containsExactly("1", "2");
      stream(db, "site.csv", "", "lat,lon,zone\n52.5,13.4,GMT\n\nt,v\n00:00,1\n00:01,2\n");
      assertThat(db.rows("SELECT v FROM site")).containsExactly("1", "2");
      stream(db, "towns.csv", "", "town      n\nNew York  1\nParis     2\nRome      3\n");
      assertThat(db.rows("SELECT town FROM towns")).containsExactly("New York", "Paris", "Rome");
      stream(db, "mixed.csv", "", "id,v\nA1,5\nB2,ERR\n17,6\n18,7\n");
      assertThat(db.rows("SELECT id FROM mixed")).containsExactly("A1", "B2", "17", "18");
      stream(db, "summed.csv", "", "a,b,c\n1,2,3\nstat,v\nmin,1\nmax,3\nsum,6\n");
      assertThat(db.rows("SELECT * FROM summed")).anyMatch(row -> row.contains("\"c\":3"));
      stream(db, "units.csv", "", "name,v\ntext,hPa\na,1\nb,2\n");
      assertThat(db.rows("SELECT v FROM units")).containsExactly("1", "2");
      stream(db, "marked.csv", "", "id;v\n1;1\n#NV;2\n# 3;3\n4;4\n");
      assertThat(db.warningsOf("SELECT STREAM v FROM marked"))
          .singleElement()
          .asString()
          .contains("#NV");
      stream(db, "hours.csv", "t DATETIME", "t\n2024010112\n2024010113\n");
      assertThatThrownBy(() -> db.rows("SELECT t FROM hours")).hasMessageContaining("yyyyMMddHH");
      stream(db, "pairs.jsonl", "v ARRAY(BIGINT)", "[1,2]\n[3, 4]\n");
      assertThat(db.rows("SELECT v[1], v[2] FROM pairs")).containsExactly("1|2", "3|4");
      stream(db, "notes.jsonl", "v STRING", "[INFO] up\nplain\n");
      assertThat(db.rows("SELECT v FROM notes")).containsExactly("[INFO] up", "plain");
    }
  }

  private void stream(Database db, String file, String columns, String content)
      throws IOException, SQLException {
    Files.writeString(files.resolve(file), content);
    db.run(
        "CREATE STREAM %s (%s) WITH (TYPE='file', DATASOURCE='%s')"
            .formatted(file.substring(0, file.indexOf('.')), columns, file));
  }
}
