package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLWarning;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvHeaderTest {
  @ParameterizedTest
  @ValueSource(strings = {"SELECT", "SELECT STREAM"})
  void aColumnThatTheHeaderLacksWarnsOnceAndOnlyItsReaders(String select, @TempDir Path files)
      throws Exception {
    Files.writeString(files.resolve("a.csv"), "sensor,temp,note\na,1,\nb,2,\n");
    try (Database database = new Database(Map.of("filesDir", files))) {
      database.run(
          "CREATE STREAM s (sensor STRING, temperature FLOAT, note STRING)"
              + " WITH (TYPE='file', DATASOURCE='a.csv')");

      ResultSet all = database.query(select + " * FROM s");
      assertThat(Results.rest(all)).hasSize(2);
      SQLWarning warning = all.getWarnings();
      assertThat(warning.getMessage()).contains("no column 'temperature'", "[sensor, temp, note]");
      assertThat((Throwable) warning.getNextWarning()).isNull();

      ResultSet others = database.query(select + " sensor, note FROM s");
      assertThat(Results.rest(others)).hasSize(2);
      assertThat((Throwable) others.getWarnings()).isNull();
    }
  }
}
