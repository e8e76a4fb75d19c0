package io.sluice.tck.outside;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.Results;
import io.sluice.tck.process.Child;
import io.sluice.tck.sql.ReleaseRows;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The promises of a data directory, shown on the server jar in a process of its own. */
@Execution(ExecutionMode.SAME_THREAD)
class CrashSuite {
  private static final int KILLS = 20;
  private static final int ROWS_PER_INSERT = 10;
  private static final int ROWS_PER_APPEND = 1000;
  private static final long RETAINED = 100_000;

  private static final List<String> DEFINITIONS =
      List.of(
          "CREATE STREAM s (id BIGINT, k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='ts', CTI_DELAY='50ms', RETAIN=10000)",
          "CREATE STREAM t (id BIGINT, k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='ts', CTI_DELAY='50ms', RETAIN=10000)",
          "CREATE MATERIALIZED VIEW totals AS SELECT k, COUNT(*) AS n, SUM(v) AS total FROM s GROUP"
              + " BY k",
          "CREATE MATERIALIZED VIEW shares AS SELECT t.k, COUNT(*) AS n, MAX(total) AS total FROM"
              + " (SELECT k FROM t GROUP BY k) t JOIN totals ON t.k = totals.k GROUP BY t.k",
          "CREATE STREAM changes (op STRING, k BIGINT, n BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE QUERY changing AS INSERT INTO changes SELECT IRSTREAM k, n FROM totals WHERE"
              + " MOD(n, 10) = 0",
          "CREATE MATERIALIZED VIEW windows AS SELECT window_end, k, SUM(v) AS total FROM"
              + " TABLE(HOP(TABLE s, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '3' SECOND))"
              + " GROUP BY window_start, window_end, k",
          "CREATE MATERIALIZED VIEW pairs AS SELECT s.id, t.id AS other FROM s LEFT JOIN t ON s.k ="
              + " t.k AND t.ts BETWEEN s.ts AND s.ts + INTERVAL '0.05' SECOND",
          "CREATE STREAM rises (first_id BIGINT, last_id BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE QUERY rising AS INSERT INTO rises SELECT STREAM first_id, last_id FROM s"
              + " MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES a.id AS first_id, c.id AS"
              + " last_id PATTERN (a b c) DEFINE b AS b.v > a.v, c AS c.v > b.v)");

  private static final List<String> RESULTS =
      List.of("totals", "windows", "pairs", "rises", "shares", "changes");

  @TempDir Path directory;

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void nothingAcknowledgedIsLostAndResultsAreThoseOfARunWithNoCrash() throws Exception {
    Random random = new Random(Long.getLong("fuzz.seed", 0));
    ExecutorService senders = Executors.newCachedThreadPool();
    try (Mosquitto mosquitto =
            new Mosquitto(Files.createDirectory(directory.resolve("mosquitto")));
        Kafka kafka = new Kafka(Files.createDirectory(directory.resolve("kafka")));
        GatewayProcess gateway =
            new GatewayProcess(directory, "--checkpoint-interval 300ms --mqtt " + mosquitto.url());
        Connection reference =
            DriverManager.getConnection("jdbc:sluice:mem:" + UUID.randomUUID())) {
      kafka.createTopic("ids", 2, Map.of());
      Connection connection = gateway.start();
      run(reference, DEFINITIONS);
      run(connection, DEFINITIONS);
      run(
          connection,
          List.of(
              "CREATE CONNECTION cluster WITH (TYPE='kafka', SERVER='" + kafka.server() + "')",
              "CREATE STREAM logged (id BIGINT) WITH (TYPE='kafka', CONF_KEY='cluster',"
                  + " DATASOURCE='ids', RETAIN='1d')",
              "CREATE STREAM published (id BIGINT) WITH (DATASOURCE='ids', RETAIN='1d')",
              "CREATE SINK copy WITH (TYPE='file', DATASOURCE='ids.csv', FORMAT='delimited',"
                  + " HEADER=false)",
              "CREATE QUERY copying AS INSERT INTO copy SELECT STREAM id FROM s"));
      AtomicBoolean done = new AtomicBoolean();
      AtomicInteger most = new AtomicInteger();
      Future<Integer> sent = senders.submit(() -> sendToBrokers(mosquitto, kafka, most, done));
      int stored = 0;
      for (int kill = 0; kill < KILLS; kill++) {
        // Mosquitto queues 1,000 for a gateway that is down.
        most.set(Integer.parseInt(rows(connection, "SELECT COUNT(*) FROM published").get(0)) + 900);
        run(
            connection,
            List.of("CREATE STREAM made_" + kill + " () WITH (TYPE='memory')", insert(stored)));
        AtomicInteger acknowledged = new AtomicInteger(stored + 1);
        Connection doomed = connection;
        Future<?> load = senders.submit(() -> insertUntilKilled(doomed, acknowledged));
        Thread.sleep(random.nextInt(1500));
        gateway.close();
        load.get();
        if (kill % 5 == 4) {
          // Once more, at some point of its recovery.
          gateway.launch();
          Thread.sleep(1000 + random.nextInt(3000));
        }
        connection = gateway.start();
        int found = insertsIn(connection);
        assertThat(found)
            .as("inserts after kill %d", kill)
            .isBetween(acknowledged.get(), acknowledged.get() + 1);
        assertThat(rows(connection, "SHOW CREATE STREAM made_" + kill)).hasSize(1);
        run(reference, IntStream.range(stored, found).mapToObj(CrashSuite::insert).toList());
        stored = found;
        assertSameResults(connection, reference);
      }
      done.set(true);
      int messages = sent.get();
      awaitRows(
          connection, "SELECT COUNT(*), COUNT(DISTINCT id) FROM logged", messages + "|" + messages);
      awaitRows(
          connection,
          "SELECT COUNT(*), COUNT(DISTINCT id) FROM published",
          messages + "|" + messages);
      awaitRows(connection, "SELECT id FROM sys.queries WHERE backlog > 0");
      assertThat(
              Files.readAllLines(directory.resolve("ids.csv")).stream().map(Long::valueOf).toList())
          .isEqualTo(
              LongStream.range(0, (long) stored * ROWS_PER_INSERT)
                  .filter(id -> id / ROWS_PER_INSERT % 2 == 0)
                  .boxed()
                  .toList());
      assertThat(gateway.process().errors()).isEmpty();
    } finally {
      senders.shutdownNow();
    }
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void oneResultSetReadsThroughEveryKillAndTransactionsAreWholeOrAbsent() throws Exception {
    Random random = new Random(Long.getLong("fuzz.seed", 0));
    ExecutorService clients = Executors.newCachedThreadPool();
    try (GatewayProcess gateway = new GatewayProcess(directory, "--checkpoint-interval 300ms")) {
      Connection connection = gateway.start();
      run(connection, Ledger.DEFINITIONS);
      try (Connection reader =
          DriverManager.getConnection(connection.getMetaData().getURL() + "?retryTimeout=2m")) {
        ResultSet result =
            reader.createStatement().executeQuery("SELECT STREAM _position, n FROM posted");
        Future<Long> read = clients.submit(() -> Ledger.readAndAcknowledge(result, reader));

        long stored = 0;
        for (int kill = 0; kill < KILLS; kill++) {
          AtomicLong committed = new AtomicLong(stored);
          Connection doomed = connection;
          long before = stored;
          Future<?> load = clients.submit(() -> Ledger.postUntilKilled(doomed, committed));
          Sluice.eventually(() -> assertThat(committed.get() > before || load.isDone()).isTrue());
          Thread.sleep(random.nextInt(500));
          gateway.close();
          load.get();
          connection = gateway.start();

          stored = Ledger.wholeTransactions(connection);
          assertThat(stored)
              .as("transactions after kill %d", kill)
              .isBetween(committed.get(), committed.get() + 1);
        }
        run(connection, List.of(Ledger.LAST_EVENT));

        assertThat(read.get()).isEqualTo(stored * Ledger.EVENTS_PER_TRANSACTION);
        assertThat(gateway.process().errors()).isEmpty();
      }
    } finally {
      clients.shutdownNow();
    }
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void killsDuringCompactionRetentionAndBackupLoseNothing() throws Exception {
    Random random = new Random(Long.getLong("fuzz.seed", 0));
    ExecutorService clients = Executors.newCachedThreadPool();
    AtomicInteger backups = new AtomicInteger();
    try (GatewayProcess gateway = new GatewayProcess(directory, "--checkpoint-interval 200ms")) {
      Connection connection = gateway.start();
      run(
          connection,
          List.of(
              "CREATE STREAM bulk (id BIGINT, k STRING) WITH (TYPE='memory', RETAIN=%d)"
                  .formatted(RETAINED),
              "CREATE MATERIALIZED VIEW blocks AS SELECT id / 10 AS block, COUNT(*) AS n FROM bulk"
                  + " GROUP BY id / 10"));
      for (int kill = 0; kill < 10; kill++) {
        AtomicLong acknowledged = new AtomicLong(wholeEvents(connection));
        Connection doomed = connection;
        String url = connection.getMetaData().getURL();
        Future<?> load = clients.submit(() -> appendUntilKilled(doomed, acknowledged));
        Future<?> copies = clients.submit(() -> backUpUntilKilled(url, backups));
        Thread.sleep(1000 + random.nextInt(3000));
        gateway.close();
        load.get();
        copies.get();
        connection = gateway.start();
        assertThat(wholeEvents(connection))
            .isBetween(acknowledged.get(), acknowledged.get() + ROWS_PER_APPEND);
      }
      assertThat(wholeEvents(connection)).isGreaterThan(2 * RETAINED);
      assertThat(gateway.process().errors()).isEmpty();
    } finally {
      clients.shutdownNow();
    }
    int whole = 0;
    for (int backup = 1; backup <= backups.get(); backup++) {
      Path copy = directory.resolve("backup-" + backup);
      if (Files.exists(copy.resolve("sluice.db"))) {
        try (Connection restored = DriverManager.getConnection("jdbc:sluice:file:" + copy)) {
          assertThat(wholeEvents(restored) % ROWS_PER_APPEND).isZero();
          whole++;
        }
      } else if (Files.exists(copy.resolve("sluice.db.unfinished"))) {
        assertThatThrownBy(() -> DriverManager.getConnection("jdbc:sluice:file:" + copy))
            .hasMessageContaining("cut short");
      }
    }
    assertThat(whole).isPositive();
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void filesAndTopicsGetNoRowTwiceAndOtherSinksOnlyWhatWasInFlight() throws Exception {
    int kills = 8;
    Random random = new Random(Long.getLong("fuzz.seed", 0));
    ExecutorService clients = Executors.newCachedThreadPool();
    Queue<Long> posted = new ConcurrentLinkedQueue<>();
    HttpServer hook =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    hook.createContext(
        "/",
        exchange -> {
          posted.add(Long.valueOf(exchange.getRequestURI().getQuery()));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    hook.start();
    try (Mosquitto mosquitto =
            new Mosquitto(Files.createDirectory(directory.resolve("mosquitto")));
        Kafka kafka = new Kafka(Files.createDirectory(directory.resolve("kafka")));
        GatewayProcess gateway = new GatewayProcess(directory, "--mqtt " + mosquitto.url());
        Sluice subscriber = new Sluice(Files.createDirectory(directory.resolve("subscriber")))) {
      for (String topic : List.of("part-0", "part-1")) {
        kafka.createTopic(topic, 2, Map.of());
      }
      subscriber.run(
          "CREATE CONNECTION b WITH (SERVER='" + mosquitto.url() + "')",
          "CREATE STREAM heard (id BIGINT) WITH (CONF_KEY='b', DATASOURCE='ids', RETAIN='1d')");
      Connection connection = gateway.start();
      run(
          connection,
          List.of(
              "CREATE STREAM bulk (id BIGINT, k STRING) WITH (TYPE='memory', RETAIN=1)",
              "CREATE CONNECTION cluster WITH (TYPE='kafka', SERVER='" + kafka.server() + "')",
              "CREATE SINK sheet WITH (TYPE='file', DATASOURCE='all.csv', HEADER=false)",
              "CREATE SINK files WITH (TYPE='file', DATASOURCE='part-{{.part}}.json',"
                  + " DATA_TEMPLATE='{{.id}}')",
              "CREATE SINK topics WITH (TYPE='kafka', CONF_KEY='cluster',"
                  + " DATASOURCE='part-{{.part}}', DATA_TEMPLATE='{{.id}}')",
              "CREATE SINK hook WITH (TYPE='http', DATASOURCE='http://127.0.0.1:%d/?{{.id}}')"
                  .formatted(hook.getAddress().getPort()),
              "CREATE SINK broker WITH (TYPE='mqtt', DATASOURCE='ids')",
              "CREATE QUERY evens AS INSERT INTO sheet SELECT STREAM id FROM bulk WHERE MOD(id, 2)"
                  + " = 0",
              "CREATE QUERY odds AS INSERT INTO sheet SELECT STREAM id FROM bulk WHERE MOD(id, 2) ="
                  + " 1",
              "CREATE QUERY filing AS INSERT INTO files SELECT STREAM id, MOD(id, 2) AS part FROM"
                  + " bulk",
              "CREATE QUERY producing AS INSERT INTO topics SELECT STREAM id, MOD(id, 2) AS part"
                  + " FROM bulk",
              "CREATE QUERY posting AS INSERT INTO hook SELECT STREAM id FROM bulk WHERE MOD(id,"
                  + " 250) = 0",
              "CREATE QUERY publishing AS INSERT INTO broker SELECT STREAM id FROM bulk WHERE"
                  + " MOD(id, 250) = 0"));
      long events = 0;
      for (int kill = 0; kill < kills; kill++) {
        AtomicLong acknowledged = new AtomicLong(events);
        Connection doomed = connection;
        Future<?> load = clients.submit(() -> appendUntilKilled(doomed, acknowledged));
        Thread.sleep(1000 + random.nextInt(2000));
        gateway.close();
        load.get();
        connection = gateway.start();
        events =
            Long.parseLong(rows(connection, "SELECT COALESCE(MAX(id) + 1, 0) FROM bulk").get(0));
      }
      awaitRows(connection, "SELECT id, problem FROM sys.queries WHERE backlog > 0");

      assertEachIdOnce(Files.readAllLines(directory.resolve("all.csv")), 0, 1, events);
      for (int part = 0; part < 2; part++) {
        assertEachIdOnce(
            Files.readAllLines(directory.resolve("part-" + part + ".json")), part, 2, events);
        assertEachIdOnce(
            kafka.read("part-" + part).stream().map(ConsumerRecord::value).toList(),
            part,
            2,
            events);
      }
      int picked = (int) (events / 250);
      assertThat(Set.copyOf(posted)).hasSize(picked);
      assertThat(posted).hasSizeLessThanOrEqualTo(picked + kills);
      awaitRows(subscriber.connection(), "SELECT COUNT(DISTINCT id) FROM heard", "" + picked);
      // Of the messages in flight, each kill repeats far fewer than a checkpoint would.
      assertThat(Integer.parseInt(subscriber.rows("SELECT COUNT(*) FROM heard").get(0)))
          .isLessThan(picked * 3 / 2);
    } finally {
      hook.stop(0);
      clients.shutdownNow();
    }
  }

  @Test
  void killsDuringAMigrationLoseNothing() throws Exception {
    Path stored = Path.of("data-directories", "format-1-trimmed");
    Path data = Files.createDirectory(directory.resolve("data"));
    try (InputStream packed = Files.newInputStream(stored.resolve("sluice.db.gz"))) {
      Files.copy(new GZIPInputStream(packed), data.resolve("sluice.db"));
    }
    for (String file : List.of("places.csv", "whole.csv", "followed.csv")) {
      Files.copy(stored.resolve("files").resolve(file), directory.resolve(file));
    }
    Files.write(
        directory.resolve("followed.csv"),
        Files.readAllBytes(stored.resolve("files/followed.more")),
        StandardOpenOption.APPEND);
    Random random = new Random(Long.getLong("fuzz.seed", 0));
    try (GatewayProcess gateway = new GatewayProcess(directory, "")) {
      for (int kill = 0; kill < 8; kill++) {
        gateway.launch();
        await()
            .pollInterval(Duration.ofMillis(2))
            .until(() -> Files.exists(data.resolve("sluice.db-wal")));
        Thread.sleep(random.nextInt(40 << kill));
      }
      Connection connection = gateway.start();
      run(connection, Files.readAllLines(stored.resolve("strict.sql")));
      run(
          connection,
          Files.readAllLines(stored.resolve("after.sql")).stream()
              .filter(line -> !line.startsWith("--"))
              .toList());
      for (var expected : ReleaseRows.read(stored.resolve("rows-strict.txt")).entrySet()) {
        await()
            .pollDelay(Duration.ZERO)
            .untilAsserted(
                () ->
                    assertThat(rows(connection, expected.getKey()))
                        .as(expected.getKey())
                        .containsExactlyInAnyOrderElementsOf(expected.getValue()));
      }
    }
  }

  @Test
  void aFullDiskStopsAcknowledgementsAndLosesNothing() throws Exception {
    try (Mosquitto mosquitto =
            new Mosquitto(Files.createDirectory(directory.resolve("mosquitto")));
        GatewayProcess gateway =
            new GatewayProcess(
                directory, "--checkpoint-interval 100ms --mqtt " + mosquitto.url())) {
      Connection connection = gateway.start();
      run(
          connection,
          List.of(
              "CREATE STREAM s (id BIGINT) WITH (TYPE='memory')",
              "CREATE STREAM m (id BIGINT) WITH (DATASOURCE='ids')",
              "CREATE STREAM p (id BIGINT) WITH (TYPE='httppush', DATASOURCE='/ids')",
              "CREATE MATERIALIZED VIEW ids AS SELECT id FROM s UNION ALL SELECT id FROM m UNION"
                  + " ALL SELECT id FROM p",
              "CREATE STREAM padding (text STRING) WITH (TYPE='memory', RETAIN=1)",
              "INSERT INTO padding VALUES (REPEAT('x', 40000))",
              "INSERT INTO s VALUES (1)"));
      assertThat(gateway.post("/ids", "{\"id\":2}")).isEqualTo(200);
      for (boolean killed : List.of(false, true)) {
        // The log of the process is smaller than this, and every write to the store lies beyond it.
        limitFiles(gateway, "30000");
        Connection full = connection;
        assertThatThrownBy(() -> run(full, List.of("INSERT INTO s VALUES (-1)")))
            .hasMessageContainingAll("data directory", "cannot be written");
        assertThat(gateway.post("/ids", "{\"id\":-2}")).isEqualTo(503);
        mosquitto.publish("ids", List.of("{\"id\":" + (killed ? 4 : 3) + "}"));
        awaitRows(
            connection,
            "SELECT DISTINCT state FROM sys.streams WHERE name <> 'padding'",
            "blocked");
        assertThat(rows(connection, "SELECT COUNT(*) FROM ids"))
            .containsExactly(killed ? "3" : "2");
        assertThat(gateway.process().errors()).contains("The journal of m cannot be written");
        if (killed) {
          connection = gateway.start();
        } else {
          limitFiles(gateway, "unlimited");
        }
        awaitRows(connection, "SELECT COUNT(*) FROM ids", killed ? "4" : "3");
      }
      assertThat(gateway.post("/ids", "{\"id\":5}")).isEqualTo(200);
      assertThat(rows(connection, "SELECT id FROM ids ORDER BY id"))
          .containsExactly("1", "2", "3", "4", "5");
    }
  }

  @Test
  void sigtermSavesAllSoThatASinkGetsNothingTwice() throws Exception {
    try (GatewayProcess gateway = new GatewayProcess(directory, "--checkpoint-interval 1h")) {
      Connection connection = gateway.start();
      run(
          connection,
          List.of(
              "CREATE STREAM s (id BIGINT) WITH (TYPE='memory')",
              "CREATE SINK sums WITH (TYPE='file', DATASOURCE='sums.csv', FORMAT='delimited')",
              "CREATE QUERY q AS INSERT INTO sums SELECT STREAM SUM(id) AS total FROM s",
              "INSERT INTO s VALUES (1), (2)"));
      try (Child second = Child.sluice(directory, "server --data-dir data --port 0")) {
        assertThat(second.awaitExit()).isOne();
        assertThat(second.errors().lines())
            .singleElement()
            .asString()
            .contains("data", "in use by another Sluice");
      }
      gateway.process().signal("TERM");
      gateway.process().awaitExit();
      assertThat(gateway.process().errors()).isEmpty();
      connection = gateway.start();
      ResultSet open =
          connection.createStatement().executeQuery("SELECT STREAM id FROM s WHERE id < 0");
      run(connection, List.of("INSERT INTO s VALUES (4)"));
      awaitRows(connection, "SELECT backlog FROM sys.queries WHERE id = 'q'", "0");
      assertThat(Files.readAllLines(directory.resolve("sums.csv")))
          .containsExactly("total", "1", "3", "7");
      gateway.process().signal("KILL");
      assertThatThrownBy(open::next)
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getSQLState()).startsWith("08"));
    }
  }

  /** The inserts alternate between the two streams, and each is the same whenever it is made. */
  private static String insert(int number) {
    Random random = new Random(number * 7919L);
    return LongStream.range((long) number * ROWS_PER_INSERT, (number + 1L) * ROWS_PER_INSERT)
        .mapToObj(
            id ->
                "(%d, %d, %d, %d)"
                    .formatted(
                        id, random.nextInt(5), random.nextInt(100), 10 * id + random.nextInt(40)))
        .collect(
            Collectors.joining(
                ", ", "INSERT INTO " + (number % 2 == 0 ? "s" : "t") + " VALUES ", ""));
  }

  private static void assertEachIdOnce(List<String> ids, long first, long step, long end) {
    long[] found = ids.stream().mapToLong(Long::parseLong).sorted().toArray();
    long[] wanted = LongStream.iterate(first, id -> id < end, id -> id + step).toArray();
    assertThat(wanted).isNotEmpty();
    assertThat(Arrays.mismatch(found, wanted))
        .as("the first wrong place of %d rows, for %d", found.length, wanted.length)
        .isNegative();
  }

  private static int insertsIn(Connection connection) throws SQLException {
    return Integer.parseInt(
            rows(
                    connection,
                    "SELECT MAX(id) + 1 FROM (SELECT id FROM s UNION ALL SELECT id FROM t)")
                .get(0))
        / ROWS_PER_INSERT;
  }

  private static void insertUntilKilled(Connection connection, AtomicInteger acknowledged) {
    try (connection) {
      while (true) {
        run(connection, List.of(insert(acknowledged.get())));
        acknowledged.incrementAndGet();
      }
    } catch (SQLException e) {
      assertThat(e.getSQLState()).as(e.getMessage()).startsWith("08");
    }
  }

  /** How many events there have been, once the history and the view are seen to agree on it. */
  private static long wholeEvents(Connection connection) throws SQLException {
    long events =
        Long.parseLong(rows(connection, "SELECT COALESCE(MAX(id) + 1, 0) FROM bulk").get(0));
    long kept = Math.min(events, RETAINED);
    assertThat(
            rows(
                connection,
                "SELECT COUNT(DISTINCT id), COUNT(*), COALESCE(MIN(id), 0) FROM bulk WHERE k = 'k'"
                    + " || MOD(id, 7)"))
        .containsExactly(kept + "|" + kept + "|" + (events - kept));
    assertThat(rows(connection, "SELECT COUNT(*), COUNT(*) FILTER (WHERE n = 10) FROM blocks"))
        .containsExactly(events / 10 + "|" + events / 10);
    return events;
  }

  private static void appendUntilKilled(Connection connection, AtomicLong acknowledged) {
    try (connection) {
      while (true) {
        try (Appender appender = connection.unwrap(SluiceConnection.class).appender("bulk")) {
          for (long id = acknowledged.get(); id < acknowledged.get() + ROWS_PER_APPEND; id++) {
            appender.append(id).append("k" + id % 7).endRow();
          }
        }
        acknowledged.addAndGet(ROWS_PER_APPEND);
      }
    } catch (SQLException e) {
      assertThat(e.getSQLState()).as(e.getMessage()).startsWith("08");
    }
  }

  private static Void backUpUntilKilled(String url, AtomicInteger backups)
      throws InterruptedException {
    try (Connection connection =
        DriverManager.getConnection(url.split("\\?")[0] + "?retryTimeout=200ms")) {
      while (true) {
        run(connection, List.of("BACKUP TO 'backup-" + backups.incrementAndGet() + "'"));
        Thread.sleep(400);
      }
    } catch (SQLException e) {
      assertThat(e.getSQLState()).as(e.getMessage()).startsWith("08");
      return null;
    }
  }

  /** Gives how many messages each broker has got. */
  private static int sendToBrokers(
      Mosquitto mosquitto, Kafka kafka, AtomicInteger most, AtomicBoolean done) throws Exception {
    int sent = 0;
    for (int round = 0; !done.get(); round++) {
      List<String> messages =
          IntStream.range(sent, sent + 20).mapToObj(id -> "{\"id\":" + id + "}").toList();
      if (sent < most.get()) {
        mosquitto.publish("ids", messages);
        kafka.send("ids", round % 2, null, messages.toArray(String[]::new));
        sent += messages.size();
      }
      Thread.sleep(50);
    }
    return sent;
  }

  private static void assertSameResults(Connection connection, Connection reference)
      throws SQLException {
    for (Connection each : List.of(reference, connection)) {
      awaitRows(each, "SELECT id, problem FROM sys.queries WHERE backlog > 0 OR state = 'failed'");
    }
    for (String result : RESULTS) {
      assertThat(rows(connection, "SELECT * FROM " + result).stream().sorted().toList())
          .as(result)
          .isEqualTo(rows(reference, "SELECT * FROM " + result).stream().sorted().toList());
    }
  }

  private static void limitFiles(GatewayProcess gateway, String bytes) throws Exception {
    try (Child prlimit =
        new Child(
            new ProcessBuilder(
                "prlimit",
                "--pid",
                "" + gateway.process().pid(),
                "--fsize=" + bytes + ":unlimited"))) {
      assertThat(prlimit.awaitExit()).as(prlimit.errors()).isZero();
    }
  }

  static void run(Connection connection, List<String> statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  static List<String> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      return Results.take(result, Integer.MAX_VALUE);
    }
  }

  private static void awaitRows(Connection connection, String sql, String... expected) {
    Sluice.eventually(() -> assertThat(rows(connection, sql)).containsExactly(expected));
  }
}
