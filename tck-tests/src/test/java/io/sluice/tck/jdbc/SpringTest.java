package io.sluice.tck.jdbc;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.SluiceDataSource;
import io.sluice.tck.jdbc.Server.Reach;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.ResultSetExtractor;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;
import org.springframework.jdbc.core.SingleColumnRowMapper;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.core.simple.SimpleJdbcInsert;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

class SpringTest {
  record Reading(String device, Instant ts, Double temp) {}

  private static final Instant NOON = Instant.parse("2025-06-01T12:00:00Z");
  private static final String INSERT = "INSERT INTO readings VALUES (?, ?, ?)";
  private static final DataClassRowMapper<Reading> READING =
      new DataClassRowMapper<>(Reading.class);

  private final SluiceDataSource source = new SluiceDataSource();
  private Server server;
  private JdbcTemplate jdbc;

  @BeforeEach
  void start() throws Exception {
    server =
        new Server(
            Reach.REMOTE,
            "CREATE STREAM readings (device STRING, ts DATETIME, temp FLOAT) WITH (TYPE='memory')");
    source.setUrl(server.url());
    jdbc = new JdbcTemplate(source);
  }

  @AfterEach
  void stop() throws Exception {
    server.close();
  }

  @Test
  void streamsWhatEachWayOfInsertingWrote() throws Exception {
    try (Stream<Reading> readings =
        jdbc.queryForStream("SELECT STREAM * FROM readings WHERE device <> ?", READING, "skip")) {
      assertThat(
              jdbc.batchUpdate(
                  INSERT,
                  List.of(
                      new Object[] {"a", Timestamp.from(NOON), 1.5},
                      new Object[] {"skip", NOON, 0},
                      new Object[] {"b", NOON, null})))
          .containsExactly(1, 1, 1);
      new NamedParameterJdbcTemplate(jdbc)
          .update(
              "INSERT INTO readings VALUES (:device, :ts, :temp)",
              Map.of("device", "c", "ts", NOON, "temp", 3));
      new SimpleJdbcInsert(jdbc)
          .withTableName("readings")
          .execute(Map.of("device", "d", "ts", NOON, "temp", 4));

      assertThat(readings.limit(4).toList())
          .containsExactly(
              new Reading("a", NOON, 1.5),
              new Reading("b", NOON, null),
              new Reading("c", NOON, 3.0),
              new Reading("d", NOON, 4.0));
    }
    await().until(() -> server.runningQueries() == 0);
  }

  @Test
  void maxRowsEndsAContinuousQueryWithoutOneMoreEvent() throws Exception {
    JdbcTemplate limited = new JdbcTemplate(source);
    limited.setMaxRows(2);
    CountDownLatch started = new CountDownLatch(1);
    ResultSetExtractor<List<String>> all =
        rows -> {
          started.countDown();
          return new RowMapperResultSetExtractor<>(new SingleColumnRowMapper<>(String.class))
              .extractData(rows);
        };
    CompletableFuture<List<String>> devices =
        CompletableFuture.supplyAsync(
            () -> limited.query("SELECT STREAM device FROM readings", all),
            task -> new Thread(task).start());
    started.await();

    jdbc.batchUpdate(INSERT, List.of(new Object[] {"a", NOON, 1}, new Object[] {"b", NOON, 2}));

    assertThat(devices.get()).containsExactly("a", "b");
  }

  @Test
  void failuresBecomeTheRightExceptions() {
    TransactionTemplate transaction =
        new TransactionTemplate(new DataSourceTransactionManager(source));

    assertThatThrownBy(() -> jdbc.execute("SELECT nothing FROM nowhere"))
        .isInstanceOf(BadSqlGrammarException.class);
    assertThatThrownBy(() -> jdbc.update(INSERT, "a", NOON, "warm"))
        .isInstanceOf(DataIntegrityViolationException.class);
    assertThat(transaction.<Integer>execute(status -> jdbc.update(INSERT, "a", NOON, 1))).isOne();
    transaction.executeWithoutResult(
        status -> {
          jdbc.update(INSERT, "b", NOON, 1);
          status.setRollbackOnly();
        });
    assertThat(jdbc.queryForList("SELECT device FROM readings", String.class)).containsExactly("a");
  }
}
