package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a result of a subscription goes on after a restart, and where it must not. */
class ResumedPositionsTest {
  @TempDir Path root;

  @Test
  void neverAmongOtherRowsAndWithItsOffsetSkippedOnce() throws Exception {
    Path data = root.resolve("data");
    Path files = Files.createDirectory(root.resolve("files"));
    try (Server server =
        new Server(
            Settings.DEFAULTS
                .with(Setting.DATA_DIR, data.toString())
                .with(Setting.FILES_DIR, files.toString()),
            "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
            "CREATE SUBSCRIPTION q AS SELECT STREAM v FROM s",
            "INSERT INTO s VALUES (1), (2)",
            "SELECT * FROM q",
            "BACKUP TO 'copy'",
            "INSERT INTO s VALUES (3)")) {
      Connection reader = server.connect(server.url() + "?fetchSize=1&retryTimeout=60s");
      ResultSet ahead =
          reader.createStatement().executeQuery("SELECT STREAM * FROM q WHERE _position > 2");
      assertThat(take(ahead, 1)).containsExactly("3|3");
      server.stop();
      MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
      Files.move(files.resolve("copy"), data);
      server.start();
      server.connect(server.url()).createStatement().execute("INSERT INTO s VALUES (30), (40)");

      assertFails("55000", ahead::next).hasMessageContaining("restored from a backup");

      ResultSet skipping =
          reader.createStatement().executeQuery("SELECT STREAM v FROM q LIMIT 2 OFFSET 5");
      ResultSet begun =
          reader.createStatement().executeQuery("SELECT STREAM v FROM q LIMIT 3 OFFSET 3");
      assertThat(take(begun, 1)).containsExactly("40");
      server.restart();
      server.run("INSERT INTO s VALUES (50), (60), (70), (80)");

      assertThat(rest(skipping)).containsExactly("60", "70");
      assertThat(rest(begun)).containsExactly("50", "60");
    }
  }
}
