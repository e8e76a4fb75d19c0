package io.sluice.gateway.client;

import static io.sluice.gateway.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Gateway;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A fresh engine with the memory stream {@code s (v BIGINT)}, and one connection to it. */
final class Database implements AutoCloseable {
  enum Mode {
    EMBEDDED,
    REMOTE
  }

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final String url;
  private final Connection connection;
  private Gateway gateway;

  Database(Mode mode) throws SQLException {
    this(mode, Map.of());
  }

  Database(Mode mode, Map<Setting, String> given) throws SQLException {
    Properties properties = new Properties();
    if (mode == Mode.EMBEDDED) {
      given.forEach((setting, value) -> properties.setProperty(setting.property(), value));
      properties.setProperty("lifetime", "connections");
      url = "jdbc:sluice:mem:" + UUID.randomUUID();
    } else {
      Settings settings = Settings.DEFAULTS;
      for (Map.Entry<Setting, String> entry : given.entrySet()) {
        settings = settings.with(entry.getKey(), entry.getValue());
      }
      gateway = own(Gateway.start(own(LocalEngine.start(settings)), settings, "127.0.0.1", 0));
      url = gateway.jdbcUrl();
    }
    connection = own(DriverManager.getConnection(url, properties));
    run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
  }

  String url() {
    return url;
  }

  Gateway gateway() {
    return gateway;
  }

  Connection connection() {
    return connection;
  }

  Connection connect(String otherUrl) throws SQLException {
    return own(DriverManager.getConnection(otherUrl));
  }

  SluiceConnection sluice() throws SQLException {
    return connection.unwrap(SluiceConnection.class);
  }

  void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  ResultSet query(String sql) throws SQLException {
    return connection.createStatement().executeQuery(sql);
  }

  /** Appends the numbers from {@code from} up to {@code to}. */
  void feed(long from, long to) throws SQLException {
    try (Appender appender = sluice().appender("s")) {
      for (long v = from; v < to; v++) {
        appender.append(v).endRow();
      }
    }
  }

  /** With a limit of one open query, shows that the query before has been freed. */
  void awaitRoomForAQuery() {
    await()
        .pollDelay(Duration.ZERO)
        .ignoreException(SQLException.class)
        .until(
            () -> {
              query("SELECT STREAM v FROM s").close();
              return true;
            });
  }

  <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  @Override
  public void close() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }

  /** The first column of all remaining rows. */
  static List<Long> longs(ResultSet rows) throws SQLException {
    List<Long> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getLong(1));
    }
    return values;
  }

  static List<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  /** Starts a call on another thread, and sees that it blocks. */
  static <T> FutureTask<T> blocked(Callable<T> call) throws InterruptedException {
    FutureTask<T> task = new FutureTask<>(call);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    thread.join(150);
    assertThat(task).isNotDone();
    return task;
  }

  static AbstractThrowableAssert<?, ? extends Throwable> assertFails(
      String sqlState, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            SQLException.class,
            e -> assertThat(e.getSQLState()).as(e.getMessage()).isEqualTo(sqlState));
  }

  /** Waits for less than a long poll lasts, so that only being woken can pass. */
  static <T> T outcome(Future<T> task) throws Throwable {
    try {
      return task.get(4, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause();
    }
  }
}
