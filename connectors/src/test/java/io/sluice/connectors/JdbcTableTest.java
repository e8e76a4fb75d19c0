package io.sluice.connectors;

import static io.sluice.connectors.Fixture.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sluice.connectors.table.lookup.Lookup;
import io.sluice.connectors.table.lookup.Matches;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcTableTest {
  private final Fixture fixture = new Fixture();
  private final String name = "mem:" + UUID.randomUUID();
  private final List<Lookup> opened = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private Connection database;

  @BeforeEach
  void createDatabase() throws SQLException {
    database = DriverManager.getConnection("jdbc:h2:" + name, "plant", "s3cret");
    execute("CREATE TABLE machines (id INT, name VARCHAR, load VARCHAR)");
    execute(
        "INSERT INTO machines VALUES (1, 'press', '5'), (2, 'saw', '6'), (2, 'drill', NULL), (3,"
            + " 'oven', 'high')");
    connect("jdbc:h2:" + name, "s3cret");
  }

  @AfterEach
  void close() throws SQLException {
    opened.forEach(Lookup::close);
    database.close();
  }

  @Test
  void givesEachKeyItsRowsOrItsOwnFailure() throws Exception {
    Lookup lookup = open("Id BIGINT, name STRING, load BIGINT", List.of(0), "machines");
    List<Matches> found =
        lookup.fetch(
            List.of(
                List.of(2L), List.of(3L), List.of(9L), Arrays.asList((Object) null), List.of(1L)));
    assertThat(found.get(0).rows())
        .containsExactlyInAnyOrder(List.of(2L, "saw", 6L), Arrays.asList(2L, "drill", null));
    assertThat(found.get(1).failure().orElseThrow()).contains("load", "high");
    assertThat(found.subList(2, 4)).containsOnly(new Matches(List.of(), Optional.empty()));
    assertThat(found.get(4).rows()).containsExactly(List.of(1L, "press", 5L));
    assertThat(warnings).isEmpty();
  }

  @Test
  void remembersHitsAndMissesForTheirTimeToLive() throws Exception {
    Lookup cached = open("id BIGINT", List.of(0), "machines", "CACHE_TTL=1h");
    Lookup brief = open("id BIGINT", List.of(0), "machines", "CACHE_TTL=50ms");
    Lookup uncached = open("id BIGINT", List.of(0), "machines", "CACHE_TTL=0s");
    List<List<Object>> keys = List.of(List.of(1L), List.of(9L));
    assertThat(cached.probe(List.of(1L))).isNull();
    for (Lookup lookup : opened) {
      assertThat(counts(lookup, keys)).containsExactly(1, 0);
    }
    execute("UPDATE machines SET id = 9 WHERE id = 1");
    assertThat(uncached.probe(List.of(1L))).isNull();
    assertThat(counts(uncached, keys)).containsExactly(0, 1);
    assertThat(cached.probe(List.of(9L)).rows()).isEmpty();
    assertThat(counts(cached, keys)).containsExactly(1, 0);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(counts(brief, keys)).containsExactly(0, 1));
  }

  @Test
  void boundsTheCacheAndTheWholeTable() throws Exception {
    assertThat(counts(open("id BIGINT", List.of(), "machines"), List.of(List.of())))
        .containsExactly(4);
    Lookup whole = open("name STRING", List.of(), "machines", "CACHE_SIZE=300B");
    assertFails(whole, List.of(), ErrorCode.LIMIT_EXCEEDED, "CACHE_SIZE");
    Lookup small = open("id BIGINT", List.of(0), "machines", "CACHE_SIZE=4KiB");
    List<List<Long>> keys = LongStream.range(0, 1000).mapToObj(List::of).toList();
    small.fetch(keys);
    assertThat(keys.stream().filter(key -> small.probe(key) != null).count()).isBetween(1L, 32L);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void agreesWithAScanOnManyCompoundKeys(long seed) throws Exception {
    execute("CREATE TABLE \"Odd \"\"One\" (a INT, \"b c\" INT, b VARCHAR_IGNORECASE)");
    Random random = new Random(seed);
    Supplier<List<Object>> randomKey =
        () ->
            List.of(
                (long) random.nextInt(200), List.of("x", "X", "' OR ''='").get(random.nextInt(3)));
    List<List<Object>> rows = Stream.generate(randomKey).limit(500).toList();
    try (PreparedStatement insert =
        database.prepareStatement("INSERT INTO \"Odd \"\"One\" (a, b) VALUES (?, ?)")) {
      for (List<Object> row : rows) {
        insert.setObject(1, row.get(0));
        insert.setObject(2, row.get(1));
        insert.execute();
      }
    }
    List<List<Object>> keys = Stream.generate(randomKey).limit(900).toList();
    assertThat(counts(open("a BIGINT, b STRING", List.of(0, 1), "public.\"Odd \"\"One\""), keys))
        .isEqualTo(keys.stream().map(key -> Collections.frequency(rows, key)).toList());
  }

  @Test
  void readsAndFindsEveryType() throws Exception {
    execute(
        "CREATE TABLE kinds (a TIMESTAMP, b TIMESTAMP WITH TIME ZONE, c DATE, d TIME, e CHAR(5), f"
            + " UUID, g VARBINARY, h NUMERIC(5, 2), i BOOLEAN, j VARCHAR, k INT ARRAY)");
    String uuid = new UUID(1, 2).toString();
    execute(
        "INSERT INTO kinds VALUES ('1970-01-01 01:00:01', '1970-01-01 02:00:02+02', '1970-01-03',"
            + " '00:00:04', 'ab', '"
            + uuid
            + "', X'07', 10, TRUE, '42', ARRAY[1, 2])");
    List<Object> row =
        List.of(
            1000L,
            2000L,
            2L,
            4000L,
            "ab",
            uuid,
            Bytes.wrap(new byte[] {7}),
            new BigDecimal("10.00"),
            true,
            42L,
            List.of(1L, 2L));
    String columns =
        "a DATETIME, b DATETIME, c DATE, d TIME, e STRING, f STRING, g BYTEA, h DECIMAL(5, 2), i"
            + " BOOLEAN, j BIGINT, k ARRAY(BIGINT)";
    for (int column = 0; column < 10; column++) {
      Lookup lookup = open(columns, List.of(column), "kinds", "TIME_ZONE=+01:00");
      assertThat(lookup.fetch(List.of(List.of(row.get(column)))).get(0).rows())
          .containsExactly(row);
    }
    List<Matches> found =
        open("f STRING", List.of(0), "kinds").fetch(List.of(List.of("no uuid"), List.of(uuid)));
    assertThat(found.get(0).failure().orElseThrow()).contains("no uuid");
    assertThat(found.get(1).rows()).containsExactly(List.of(uuid));
    assertFails(
        open("j DATETIME", List.of(0), "kinds"),
        List.of(1L),
        ErrorCode.INVALID_DEFINITION,
        "cannot be searched by j");
  }

  @Test
  void aMissingTableOrColumnOrAWrongLoginIsPermanent() {
    assertFails(
        open("id BIGINT", List.of(0), "absent"), List.of(1L), ErrorCode.OBJECT_NOT_FOUND, "absent");
    assertFails(
        open("id BIGINT, nme STRING", List.of(0), "machines"),
        List.of(1L),
        ErrorCode.OBJECT_NOT_FOUND,
        "no column nme");
    connect("jdbc:h2:" + name, "not-s3cret");
    assertFails(
        open("id BIGINT", List.of(0), "machines"),
        List.of(1L),
        ErrorCode.INVALID_DEFINITION,
        "PASSWORD");
  }

  @Test
  void anAbsentDatabaseIsUnavailableUntilItIsBack() throws Exception {
    Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    String port = String.valueOf(server.getPort());
    fixture.createConnection(
        "db",
        "TYPE=jdbc",
        "URL=jdbc:h2:tcp://127.0.0.1:" + port + "/" + name + ";USER=plant;PASSWORD=s3cret");
    Lookup lookup = open("id BIGINT", List.of(0), "machines");
    try {
      assertThat(counts(lookup, List.of(List.of(1L)))).containsExactly(1);
      server.stop();
      assertFails(lookup, List.of(2L), ErrorCode.SOURCE_UNAVAILABLE, "unavailable");
      server = Server.createTcpServer("-tcpPort", port, "-tcpDaemon").start();
      await()
          .atMost(Duration.ofSeconds(30))
          .ignoreException(SluiceException.class)
          .until(() -> counts(lookup, List.of(List.of(2L))).equals(List.of(2)));
    } finally {
      server.stop();
    }
  }

  @Test
  void tablesShareAPoolThatClosesWithTheLast() throws Exception {
    Lookup first = open("id BIGINT", List.of(0), "machines");
    Lookup second = open("name STRING", List.of(0), "machines");
    assertThat(sessions()).isEqualTo(1);
    first.fetch(List.of(List.of(1L)));
    second.fetch(List.of(List.of("saw")));
    assertThat(sessions()).isEqualTo(2);
    first.close();
    first.close();
    assertThat(counts(second, List.of(List.of("oven")))).containsExactly(1);
    second.close();
    Recorder.awaitTrue(() -> sessions() == 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:h2:mem:a;INIT=SELECT 1",
        "jdbc:h2:mem:a?password=b;INIT=SELECT 1",
        "jdbc:h2:mem:a;CACHE_SIZE=ABS(1)",
        "jdbc:h2:mem:a;IN\\IT=SELECT 1",
        "jdbc:h2:mem:a;DATABASE_EVENT_LISTENER='a.B'",
        "jdbc:postgresql://127.0.0.1/a?socketFactory=a.B",
        "jdbc:postgresql://127.0.0.1/a?ssl=true&sslhostnameverifier=a.B",
        "jdbc:postgresql://127.0.0.1/a?sslpasswordcallback=a.B",
        "jdbc:mysql://(host=127.0.0.1,queryInterceptors=a.B)/a",
        "jdbc:mysql://127.0.0.1/a?auto%44eserialize=true",
        "jdbc:calcite:model=inline:{}",
        "jdbc:sluice:mem:a"
      })
  void refusesUrlsThatRunCode(String url) {
    assertRefused(() -> connect(url, ""), "URL=", "SQL may not");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:other://127.0.0.1/a?user=u&password=s3;cret&b=1",
        "jdbc:other://127.0.0.1:5/a;PWD={s3;cret};b=1",
        "jdbc:other://u:s3@cret@127.0.0.1/a",
        "jdbc:oracle:thin:u/s3cret@127.0.0.1:1521/a",
        "postgres://u:s3cret@127.0.0.1/a"
      })
  void hidesPasswordsInUrls(String url) {
    assertThatThrownBy(() -> connect(url, ""))
        .hasMessageContainingAll("127.0.0.1", "******")
        .message()
        .doesNotContain("s3", "cret");
  }

  @Test
  void refusesDefinitionsWithTheirCause() {
    assertRefused(
        () -> open("id BIGINT", List.of(), "machines; DROP TABLE machines"),
        "DATASOURCE",
        "name a table");
    assertRefused(() -> open("", List.of(), "machines"), "declare the columns");
    assertRefused(() -> open("id BIGINT", List.of(), "machines", "CACHE_TTL=-1s"), "CACHE_TTL");
    assertRefused(
        () -> open("id BIGINT", List.of(), "machines", "URL=jdbc:h2:mem:"), "CREATE CONNECTION");
    assertRefused(() -> fixture.table("id BIGINT"), "TYPE", "file, jdbc");
    assertRefused(
        () -> fixture.table("id BIGINT", "TYPE=jdbc", "CONF_KEY=other"), "no such connection");
    assertRefused(() -> connect("jdbc:other:a", ""), "plugins/");
  }

  private void connect(String url, String password) {
    fixture.createConnection(
        "db", "TYPE=jdbc", "URL=" + url, "USERNAME=plant", "PASSWORD=" + password, "POOL_SIZE=1");
  }

  private Lookup open(String columns, List<Integer> keyColumns, String table, String... more) {
    String[] options =
        Stream.concat(Stream.of("TYPE=jdbc", "CONF_KEY=db", "DATASOURCE=" + table), Stream.of(more))
            .toArray(String[]::new);
    Lookup lookup = fixture.table(columns, options).open(keyColumns, warnings::add);
    opened.add(lookup);
    return lookup;
  }

  private static List<Integer> counts(Lookup lookup, List<List<Object>> keys)
      throws InterruptedException {
    return lookup.fetch(keys).stream().map(matches -> matches.rows().size()).toList();
  }

  private static void assertFails(Lookup lookup, List<Object> key, ErrorCode code, String words) {
    assertThatThrownBy(() -> lookup.fetch(List.of(key)))
        .hasMessageContaining(words)
        .hasMessageNotContaining("s3cret")
        .hasNoCause()
        .isInstanceOfSatisfying(SluiceException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }

  private int sessions() throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet count =
            statement.executeQuery("SELECT count(*) FROM information_schema.sessions")) {
      count.next();
      return count.getInt(1);
    }
  }
}
