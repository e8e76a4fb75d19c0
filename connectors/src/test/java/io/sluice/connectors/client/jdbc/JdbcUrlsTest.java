package io.sluice.connectors.client.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** As for a gateway that runs with {@code --data-dir data}. */
class JdbcUrlsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://db/plant?currentSchema=data",
        "jdbc:postgresql://db/plant?user=data&ssl=true",
        "jdbc:sqlserver://db;databaseName=data;encrypt=true"
      })
  void aParameterThatIsOneWordIsNoPath(String url) {
    assertThat(JdbcUrls.paths(url)).noneMatch(path -> path.startsWith("data"));
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc:derby:data, data",
    "jdbc:postgresql://db/plant?sslkey=data/key&ssl=true, data/key",
    "jdbc:postgresql://db/plant?sslkey=data%2Fkey, data/key",
    "jdbc:postgresql://db/plant?sslkey=sluice.db, sluice.db"
  })
  void aDatabaseOrAFileIsOne(String url, String path) {
    assertThat(JdbcUrls.paths(url)).contains(Path.of(path));
  }
}
