package io.sluice.tck.jdbc;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Event;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.jdbc.Server.Reach;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the Reactive Streams TCK does not ask of a publisher. */
class PublisherTest {
  private static final String STREAM = "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')";
  private static final String ALL = "SELECT STREAM v FROM s";

  @ParameterizedTest
  @EnumSource
  void eachSubscriberHasAQueryOfItsOwn(Reach reach) throws Throwable {
    try (Server server = new Server(reach, STREAM)) {
      Flow.Publisher<Event> publisher = sluice(server).publisher(ALL);
      Recorder slow = subscribed(publisher);
      Recorder fast = subscribed(publisher);
      slow.request(2);
      fast.request(Long.MAX_VALUE);

      server.run("INSERT INTO s VALUES (1), (2), (3)");
      await().until(() -> fast.values().size() == 3 && slow.values().size() >= 2);
      assertThat(slow.values()).containsExactly(1L, 2L);

      slow.cancel();
      await().until(() -> server.runningQueries() == 1);
      server.run("ADVANCE STREAM s TO END");
      fast.awaitEnd();
      assertThat(fast.values()).containsExactly(1L, 2L, 3L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void subscribersThatWaitHoldNoThread(Reach reach) throws Exception {
    try (Server server = new Server(reach, STREAM)) {
      Flow.Publisher<Event> publisher = sluice(server).publisher(ALL);
      List<Recorder> all = Stream.generate(() -> subscribed(publisher)).limit(5).toList();
      all.forEach(each -> each.request(2));
      server.run("INSERT INTO s VALUES (1)");
      await().until(() -> all.stream().allMatch(each -> each.values().size() == 1));

      await()
          .until(
              () ->
                  Thread.getAllStackTraces().values().stream()
                      .flatMap(Stream::of)
                      .noneMatch(
                          frame ->
                              frame.getClassName().endsWith("DemandPump")
                                  || frame.getMethodName().contains("nextPageLater")));

      server.run("INSERT INTO s VALUES (2)");
      await().until(() -> all.stream().allMatch(each -> each.values().size() == 2));
    }
  }

  @ParameterizedTest
  @EnumSource
  void failuresReachTheCallerOrTheSubscriber(Reach reach) throws Exception {
    try (Server server = new Server(reach, STREAM)) {
      SluiceConnection sluice = sluice(server);
      assertFails("02000", () -> sluice.publisher("INSERT INTO s VALUES (1)"));
      assertFails("07001", () -> sluice.publisher(ALL + " WHERE v > ?"));
      Flow.Publisher<Event> publisher = sluice.publisher(ALL);
      Recorder withDemand = subscribed(publisher);
      Recorder without = subscribed(publisher);
      withDemand.request(1);

      sluice.close();

      for (Recorder each : List.of(withDemand, without, subscribed(publisher))) {
        assertFails("08003", each::awaitEnd);
      }
    }
  }

  private static SluiceConnection sluice(Server server) throws SQLException {
    return server.connection().unwrap(SluiceConnection.class);
  }

  private static Recorder subscribed(Flow.Publisher<Event> publisher) {
    Recorder recorder = new Recorder();
    publisher.subscribe(recorder);
    return recorder;
  }
}
