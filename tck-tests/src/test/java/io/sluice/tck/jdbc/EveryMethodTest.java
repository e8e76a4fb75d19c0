package io.sluice.tck.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.SluiceDataSource;
import io.sluice.jdbc.SluiceDriver;
import io.sluice.tck.jdbc.Server.Reach;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls every method of every JDBC interface that the driver implements. */
class EveryMethodTest {
  private static final String EVERY_TYPE =
      """
      SELECT 1 AS n, TRUE, CAST(1 AS TINYINT), 9223372036854775807, CAST('NaN' AS FLOAT), 1.50,
        'http://h/' AS address, X'01' AS bytes, TIMESTAMP '2020-01-02 03:04:05.678' AS ts,
        DATE '2020-01-02', TIME '03:04:05', ARRAY[1, NULL] AS numbers,
        CAST(ROW(1) AS STRUCT(x INT)) AS point, CAST(NULL AS STRING) AS nothing
      """;

  /** After these the object is of no use for the next method. */
  private static final Set<String> SPOILERS =
      Set.of("close", "abort", "next", "closeOnCompletion", "setNetworkTimeout", "clearParameters");

  /** What JDBC lets a closed object answer. */
  private static final Set<String> WHEN_CLOSED =
      Set.of(
          "close",
          "abort",
          "isClosed",
          "isValid",
          "unwrap",
          "isWrapperFor",
          "beginRequest",
          "endRequest",
          "enquoteLiteral",
          "enquoteNCharLiteral",
          "enquoteIdentifier",
          "isSimpleIdentifier");

  /** An object to call, and the texts that mean something to it. */
  private record Subject<T>(Class<T> type, Callable<T> maker, List<String> text) {
    Subject(Class<T> type, Callable<T> maker, String... text) {
      this(type, maker, List.of(text));
    }
  }

  private final List<String> faults = new ArrayList<>();

  @ParameterizedTest
  @EnumSource
  void anOpenObjectAnswersOrSaysWhyNot(Reach reach) throws Exception {
    try (Server server = start(reach)) {
      Connection connection = server.connection();
      SluiceDataSource source = new SluiceDataSource();
      source.setUrl(server.url());
      String[] sql = {"INSERT INTO s VALUES (1)", "SHOW STREAMS"};
      String[] labels = {"n", "address", "bytes", "ts", "numbers", "point", "nothing"};
      List<Subject<?>> subjects =
          List.of(
              new Subject<>(Driver.class, SluiceDriver::new, server.url()),
              new Subject<>(DataSource.class, () -> source),
              new Subject<>(Connection.class, () -> server.connect(server.url()), sql),
              new Subject<>(DatabaseMetaData.class, connection::getMetaData, "%"),
              new Subject<>(Statement.class, connection::createStatement, sql),
              new Subject<>(PreparedStatement.class, () -> insert(connection), "1"),
              new Subject<>(ResultSet.class, () -> onRow(connection), labels),
              new Subject<>(ResultSetMetaData.class, () -> onRow(connection).getMetaData()),
              new Subject<>(
                  ParameterMetaData.class, () -> insert(connection).getParameterMetaData()),
              new Subject<>(Array.class, () -> onRow(connection).getArray("numbers")),
              new Subject<>(Struct.class, () -> (Struct) onRow(connection).getObject("point")));
      for (Subject<?> subject : subjects) {
        callOpen(server, subject);
      }

      assertThat(faults).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aClosedObjectRefuses(Reach reach) throws Exception {
    try (Server server = start(reach)) {
      Connection connection = server.connection();
      Connection closed = server.connect(server.url());
      Statement orphan = closed.createStatement();
      ResultSet orphanRows = onRow(closed);
      DatabaseMetaData metadata = closed.getMetaData();
      closed.close();
      ResultSet ofClosedStatement = onRow(connection);
      ofClosedStatement.getStatement().close();

      callClosed(Connection.class, closed);
      callClosed(Statement.class, orphan);
      callClosed(Statement.class, close(connection.createStatement()));
      callClosed(PreparedStatement.class, close(insert(connection)));
      callClosed(ResultSet.class, orphanRows);
      callClosed(ResultSet.class, ofClosedStatement);
      callClosed(ResultSet.class, close(onRow(connection)));
      for (Method method : methods(DatabaseMetaData.class)) {
        Object outcome = call(metadata, method, SampleArguments.of(method, List.of("%")).get(0));
        if (outcome instanceof ResultSet) {
          faults.add(method + " lists on a closed connection");
        }
      }

      assertThat(faults).isEmpty();
    }
  }

  private void callOpen(Server server, Subject<?> subject) throws Exception {
    Object target = subject.maker().call();
    for (Method method : methods(subject.type())) {
      boolean served = false;
      for (Object[] arguments : SampleArguments.of(method, subject.text())) {
        Object outcome = call(target, method, arguments);
        served |=
            !(outcome instanceof SQLException)
                || outcome instanceof SQLWarning
                || outcome instanceof SQLFeatureNotSupportedException;
        if (outcome instanceof Connection connection) {
          server.own(connection);
        } else if (outcome instanceof SQLException refusal
            && subject.type() != Driver.class
            && String.valueOf(refusal.getSQLState()).matches("08...|0A000")
            && !SPOILERS.contains(method.getName())) {
          faults.add(SampleArguments.describe(method, arguments) + " would make a pool evict");
        }
      }
      if (!served && !mustRefuse(target, method)) {
        faults.add(method + " neither answers nor says that it is unsupported");
      }
      if (SPOILERS.contains(method.getName())) {
        target = subject.maker().call();
      } else if (target instanceof PreparedStatement insert) {
        insert.setLong(1, 1);
      }
    }
  }

  private void callClosed(Class<?> type, Object target) throws Exception {
    for (Method method : methods(type)) {
      List<Object[]> calls = SampleArguments.of(method, List.of("n"));
      for (Object[] arguments : List.of(calls.get(0), calls.get(calls.size() - 1))) {
        if (!(call(target, method, arguments) instanceof SQLException)
            && !WHEN_CLOSED.contains(method.getName())) {
          faults.add(method + " answers when closed");
        }
      }
    }
  }

  /** What the method returned or threw. Anything but a proper SQLException is a fault. */
  private Object call(Object target, Method method, Object[] arguments) throws Exception {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      boolean proper =
          e.getCause() instanceof SQLFeatureNotSupportedException
              || (e.getCause() instanceof SQLException refusal
                  && refusal.getSQLState() != null
                  && !refusal.getSQLState().equals("XX000"));
      if (!proper) {
        faults.add(SampleArguments.describe(method, arguments) + " threw " + e.getCause());
      }
      return e.getCause();
    }
  }

  /** A prepared statement takes no other SQL, and this one gives no rows. */
  private static boolean mustRefuse(Object target, Method method) {
    return target instanceof PreparedStatement
        && (method.getName().equals("executeQuery")
            || (method.getName().matches("execute.*|addBatch") && method.getParameterCount() > 0));
  }

  private static List<Method> methods(Class<?> type) {
    return Stream.of(type.getMethods())
        .filter(method -> !Modifier.isStatic(method.getModifiers()))
        .sorted((left, right) -> left.toString().compareTo(right.toString()))
        .toList();
  }

  private static Server start(Reach reach) throws SQLException {
    return new Server(reach, "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
  }

  private static PreparedStatement insert(Connection connection) throws SQLException {
    PreparedStatement insert = connection.prepareStatement("INSERT INTO s VALUES (?)");
    insert.setLong(1, 1);
    return insert;
  }

  private static ResultSet onRow(Connection connection) throws SQLException {
    ResultSet row = connection.createStatement().executeQuery(EVERY_TYPE);
    assertThat(row.next()).isTrue();
    return row;
  }

  private static <T extends AutoCloseable> T close(T resource) throws Exception {
    resource.close();
    return resource;
  }
}
