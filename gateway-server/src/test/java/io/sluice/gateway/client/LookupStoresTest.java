package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.longs;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import io.sluice.gateway.client.Database.Mode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LookupStoresTest {
  @Test
  void aDatabaseIsReadByKeyOrWhole() throws Exception {
    String url = "jdbc:h2:mem:" + UUID.randomUUID();
    try (Connection outside = DriverManager.getConnection(url, "plant", "s3cret");
        Statement statement = outside.createStatement();
        Database db = new Database(Mode.REMOTE)) {
      statement.execute(
          "CREATE TABLE machines (id INT, bay INT); INSERT INTO machines VALUES (1, 10), (2, 20)");
      db.run(
          "CREATE CONNECTION db WITH (TYPE='jdbc', URL='" + url + ";USER=plant;PASSWORD=s3cret')");
      db.run(
          "CREATE TABLE m (id BIGINT, bay BIGINT) WITH (TYPE='jdbc', CONF_KEY='db',"
              + " DATASOURCE='machines')");
      ResultSet byKey = db.query("SELECT STREAM bay FROM s JOIN m ON id = v");
      ResultSet whole = db.query("SELECT STREAM bay FROM s JOIN m ON id > v");
      db.feed(1, 4);
      db.run("ADVANCE STREAM s TO END");
      assertThat(longs(byKey)).containsExactly(10L, 20L);
      assertThat(longs(whole)).containsExactly(20L);

      ResultSet shown = db.query("SHOW CREATE CONNECTION db");
      assertThat(shown.next()).isTrue();
      assertThat(shown.getString(shown.getMetaData().getColumnCount()))
          .contains("PASSWORD=******")
          .doesNotContain("s3cret");
    }
  }

  @Test
  void theBadLinesOfAFileAreWarningsAndCostNoOtherRow(@TempDir Path files) throws Exception {
    Files.writeString(files.resolve("m.csv"), "id,bay\n1,ten\ntwo,20\n3,30\n");
    try (Database db = new Database(Mode.EMBEDDED, Map.of(Setting.FILES_DIR, files.toString()))) {
      db.run("CREATE TABLE m (id BIGINT, bay BIGINT) WITH (TYPE='file', DATASOURCE='m.csv')");
      ResultSet rows = db.query("SELECT STREAM bay FROM s JOIN m ON id = v");
      db.feed(1, 4);
      db.run("ADVANCE STREAM s TO END");
      assertThat(longs(rows)).containsExactly(30L);
      List<String> warnings = new ArrayList<>();
      rows.getWarnings().forEach(warning -> warnings.add(warning.getMessage()));
      assertThat(String.join("\n", warnings)).contains("m.csv, line 2", "m.csv, line 3");
    }
  }
}
