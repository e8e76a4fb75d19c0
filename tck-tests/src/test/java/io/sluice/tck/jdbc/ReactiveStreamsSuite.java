package io.sluice.tck.jdbc;

import static io.sluice.tck.jdbc.TransactionsTest.run;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sluice.jdbc.Event;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.jdbc.Server.Reach;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.concurrent.Flow;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.reactivestreams.tck.TestEnvironment;
import org.reactivestreams.tck.flow.FlowPublisherVerification;
import org.testng.SkipException;

/** Runs the Reactive Streams TCK, which is written for TestNG, on a publisher of each kind. */
@Execution(ExecutionMode.SAME_THREAD)
class ReactiveStreamsSuite {
  private static final long PATIENCE_MILLIS = 20_000;
  private static final long QUIET_MILLIS = 50;
  private static final long COLLECTION_MILLIS = 500;
  private static final int ROWS = 2_000;

  @TestFactory
  Stream<DynamicTest> embedded() throws SQLException {
    return rules(Reach.EMBEDDED);
  }

  @TestFactory
  Stream<DynamicTest> remote() throws SQLException {
    return rules(Reach.REMOTE);
  }

  private static Stream<DynamicTest> rules(Reach reach) throws SQLException {
    Server server =
        new Server(
            reach,
            "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=" + ROWS + ")",
            IntStream.range(0, ROWS)
                .mapToObj(v -> "(" + v + ")")
                .collect(Collectors.joining(", ", "INSERT INTO s VALUES ", "")));
    return Stream.of(Verification.class.getMethods())
        .filter(rule -> rule.isAnnotationPresent(org.testng.annotations.Test.class))
        .filter(rule -> !rule.getName().startsWith("untested_"))
        .sorted(Comparator.comparing(Method::getName))
        .map(rule -> DynamicTest.dynamicTest(rule.getName(), () -> verify(server, rule)))
        .onClose(() -> assertDoesNotThrow(server::close));
  }

  private static void verify(Server server, Method rule) throws Throwable {
    try (Connection connection = DriverManager.getConnection(server.url())) {
      Verification verification = new Verification(connection.unwrap(SluiceConnection.class));
      verification.setUp();
      rule.invoke(verification);
    } catch (InvocationTargetException e) {
      // Events have no equals, so the optional rules that compare two subscribers' cannot be tried.
      assumeFalse(
          e.getCause() instanceof SkipException
              && rule.getName().startsWith("optional_spec111_multicast"));
      throw e.getCause();
    }
  }

  private static final class Verification extends FlowPublisherVerification<Event> {
    private final SluiceConnection connection;

    Verification(SluiceConnection connection) {
      super(new TestEnvironment(PATIENCE_MILLIS, QUIET_MILLIS, QUIET_MILLIS), COLLECTION_MILLIS);
      this.connection = connection;
    }

    @Override
    public Flow.Publisher<Event> createFlowPublisher(long elements) {
      return assertDoesNotThrow(
          () -> connection.publisher("SELECT a.v FROM s a, s b, s c LIMIT " + elements));
    }

    @Override
    public Flow.Publisher<Event> createFailedFlowPublisher() {
      return assertDoesNotThrow(
          () -> {
            run(connection, "CREATE STREAM dropped (v BIGINT) WITH (TYPE='memory')");
            Flow.Publisher<Event> publisher = connection.publisher("SELECT STREAM v FROM dropped");
            run(connection, "DROP STREAM dropped");
            return publisher;
          });
    }

    @Override
    public long maxElementsFromPublisher() {
      return (long) ROWS * ROWS * ROWS;
    }
  }
}
