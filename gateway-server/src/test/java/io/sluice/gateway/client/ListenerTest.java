package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.engine.settings.Setting;
import io.sluice.gateway.client.Database.Mode;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.Event;
import io.sluice.jdbc.RecordAppender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.jdbc.Subscription;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Mode.class)
class ListenerTest {
  private final Mode mode;
  private final Database db;
  private final Heard heard = new Heard();

  ListenerTest(Mode mode) throws SQLException {
    this.mode = mode;
    this.db = new Database(mode);
  }

  @AfterEach
  void close() throws Exception {
    db.close();
  }

  @Test
  void eachEventIsOneCallEvenWithoutTheWordStream() throws Exception {
    Subscription subscription = db.sluice().subscribe("SELECT v FROM s", heard);
    db.feed(1, 3);
    assertThat(heard.nextAsText()).isEqualTo("[[{v=1}], null]");
    assertThat(heard.nextAsText()).isEqualTo("[[{v=2}], null]");
    assertThat(subscription.isClosed()).isFalse();
    db.run("ADVANCE STREAM s TO END");
    assertThat(heard.next()).isEqualTo("end");
    assertThat(subscription.isClosed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void bothSidesComeInOneCall(int fetchSize) throws Exception {
    subscribe(fetchSize, "SELECT IRSTREAM v, count(*) FROM s GROUP BY v");
    db.run("INSERT INTO s VALUES (7), (7)");
    assertThat(heard.nextUpdate()[0][0].get("COUNT(*)")).isEqualTo(1L);
    assertThat(heard.nextAsText()).isEqualTo("[[{v=7, count(*)=2}], [{v=7, count(*)=1}]]");
    heard.assertQuiet();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000, 4096})
  void anUpdateOfManyFramesIsOneCall(int fetchSize) throws Exception {
    db.run("CREATE STREAM t (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
    subscribe(fetchSize, "SELECT v, count(*) FROM t GROUP BY v, TUMBLE(ts, INTERVAL '1' SECOND)");
    try (Appender appender = db.sluice().appender("t")) {
      for (long v = 0; v < 3 * 4096; v++) {
        appender.append(v).append(0L).endRow();
      }
    }
    db.run("ADVANCE STREAM t TO 1000");
    assertThat(heard.nextUpdate()[0]).hasSize(3 * 4096);
    heard.assertQuiet();
  }

  @Test
  void theSixthEventAndTheFirstAreOneCall() throws Exception {
    db.run("CREATE STREAM User (id BIGINT) WITH (TYPE='memory')");
    Heard leaving = new Heard();
    db.sluice().subscribe("select irstream * from User.win:length(5)", heard);
    db.sluice().subscribe("select rstream * from User.win:length(5)", leaving);
    db.run("INSERT INTO User VALUES (1), (2), (3), (4), (5), (6)");
    for (int id = 1; id <= 5; id++) {
      assertThat(heard.nextAsText()).isEqualTo("[[{id=" + id + "}], null]");
    }
    assertThat(heard.nextAsText()).isEqualTo("[[{id=6}], [{id=1}]]");
    assertThat(leaving.nextAsText()).isEqualTo("[[{id=1}], null]");
    heard.assertQuiet();
  }

  @Test
  void columnsWithOneLabelAreToldApart() throws Exception {
    db.sluice().subscribe("SELECT v, v + 1 AS v FROM s", heard);
    db.run("INSERT INTO s VALUES (1)");
    assertThat(heard.nextAsText()).isEqualTo("[[{v=1, v0=2}], null]");
  }

  @Test
  void anUpdateWhoseEndIsFilteredAwayDoesNotWaitForTheNext() throws Exception {
    db.sluice().subscribe("SELECT v FROM s.win:length_batch(10000) WHERE v < 2", heard);
    db.feed(0, 10_000);
    assertThat(heard.nextAsText()).isEqualTo("[[{v=0}, {v=1}], null]");
  }

  @Test
  void rowErrorsAndTheFailureReachOnError() throws Exception {
    db.sluice().subscribe("SELECT 6 / v AS q FROM s", heard);
    db.feed(0, 1);
    assertThat((Throwable) heard.nextError())
        .isInstanceOf(SQLWarning.class)
        .hasMessageContaining("zero");
    db.feed(2, 3);
    assertThat(heard.nextAsText()).isEqualTo("[[{q=3}], null]");
    db.run("DROP STREAM s");
    assertThat(heard.nextError().getSQLState()).isEqualTo("55000");
    assertThat(heard.next()).isEqualTo("end");
  }

  @Test
  void aListenerThatThrowsOrBlocksHarmsNothingElse() throws Exception {
    AssertionError thrown = new AssertionError("boom");
    Heard thrower =
        new Heard() {
          @Override
          public void update(Event[] newEvents, Event[] oldEvents) {
            Thread.currentThread().interrupt();
            throw thrown;
          }

          @Override
          public void onError(SQLException error) {
            super.onError(error);
            throw new IllegalStateException("a listener under test fails again");
          }
        };
    CountDownLatch release = new CountDownLatch(1);
    db.own(release::countDown);
    db.sluice().subscribe("SELECT v FROM s", (newEvents, oldEvents) -> release.await());
    db.sluice().subscribe("SELECT v FROM s", thrower);
    db.sluice().subscribe("SELECT v FROM s", heard);
    for (long v = 0; v < 2; v++) {
      db.feed(v, v + 1);
      assertThat((Throwable) thrower.nextError()).isInstanceOf(SQLWarning.class).hasCause(thrown);
      assertThat(heard.nextUpdate()[0][0].get("v")).isEqualTo(v);
    }
  }

  @Test
  void closingFromTheListenerOrTheConnectionStopsCallsAndFreesTheQuery() throws Exception {
    Database small = db.own(new Database(mode, Map.of(Setting.MAX_OPEN_QUERIES, "1")));
    AtomicReference<Subscription> own = new AtomicReference<>();
    Heard closer =
        new Heard() {
          @Override
          public void update(Event[] newEvents, Event[] oldEvents) {
            own.get().close();
            super.update(newEvents, oldEvents);
          }
        };
    own.set(small.sluice().subscribe("SELECT v FROM s", closer));
    small.feed(0, 5);
    assertThat(closer.nextAsText()).isEqualTo("[[{v=0}], null]");
    closer.assertQuiet();
    small.awaitRoomForAQuery();

    Connection other = small.connect(small.url());
    Subscription subscription =
        other.unwrap(SluiceConnection.class).subscribe("SELECT v FROM s", heard);
    other.close();
    assertThat(subscription.isClosed()).isTrue();
    small.awaitRoomForAQuery();
    heard.assertQuiet();
  }

  @Test
  void whatCannotStartIsThrown() throws Exception {
    assertThatThrownBy(() -> db.sluice().subscribe("SELECT nothing FROM s", heard))
        .hasMessageContaining("nothing");
    assertThatThrownBy(() -> db.sluice().subscribe("DROP STREAM s", heard))
        .isInstanceOf(SQLException.class);
    assertFails("22023", () -> db.sluice().subscribe("SELECT v FROM s", null));
    heard.assertQuiet();
    db.feed(0, 1);
  }

  @Test
  void maxStreamTimeEndsASubscription() throws Exception {
    db.connect(db.url() + "?maxStreamTime=50ms")
        .unwrap(SluiceConnection.class)
        .subscribe("SELECT v FROM s", heard);
    assertThat(heard.next()).isEqualTo("end");
  }

  enum State {
    ON,
    OFF
  }

  private record Place(String hall, int bay) {}

  private record Reading(
      State state, Instant takenAt, double load, Long spare, Place place, List<Integer> codes) {}

  @SuppressWarnings("ArrayRecordComponent") // Users have such records.
  private record Loose(Map<String, Object> place, long[] codes) {}

  private record Unboxed(long spare) {}

  private record Rounded(long load) {}

  @Test
  void recordsGoInAndComeOut() throws Exception {
    db.run(
        "CREATE STREAM r (state STRING, taken_at DATETIME, load FLOAT, spare BIGINT, place"
            + " STRUCT(hall STRING, bay INT), codes ARRAY(BIGINT)) WITH (TYPE='memory')");
    db.sluice().subscribe("SELECT * FROM r", heard);
    record Sent(
        String state, Instant takenAt, double load, Long spare, Place place, List<Integer> codes) {}
    Instant time = Instant.ofEpochMilli(1234);
    try (RecordAppender<Sent> appender = db.sluice().appender("r", Sent.class)) {
      appender.append(new Sent("off", time, 1.5, null, new Place("A", 2), List.of(3, 4)));
    }
    Event event = heard.nextUpdate()[0][0];

    assertThat(event.as(Reading.class))
        .isEqualTo(new Reading(State.OFF, time, 1.5, null, new Place("A", 2), List.of(3, 4)));
    assertThat(event.as(Loose.class).place()).isEqualTo(Map.of("hall", "A", "bay", 2));
    assertThat(event.as(Loose.class).codes()).containsExactly(3, 4);
    assertThat(event.get("Taken_At", Instant.class)).isEqualTo(time);
    assertThat(event.getUnderlying())
        .containsEntry("taken_at", Timestamp.from(time))
        .containsEntry("spare", null)
        .hasSize(6);
    assertThatThrownBy(() -> event.get("lod")).hasMessageContainingAll("'lod'", "load");
    assertThatThrownBy(() -> event.as(Place.class))
        .hasMessageContaining("Place.hall has no column");
    assertThatThrownBy(() -> event.as(Unboxed.class))
        .hasMessageContainingAll("Unboxed.spare", "NULL");
    assertThatThrownBy(() -> event.as(Rounded.class))
        .hasMessageContainingAll("Rounded.load", "1.5");
  }

  private void subscribe(int fetchSize, String sql) throws SQLException {
    db.connect(db.url() + "?fetchSize=" + fetchSize)
        .unwrap(SluiceConnection.class)
        .subscribe(sql, heard);
  }
}
