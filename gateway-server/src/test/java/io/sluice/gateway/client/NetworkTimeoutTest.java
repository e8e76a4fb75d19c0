package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static io.sluice.gateway.client.Database.blocked;
import static io.sluice.gateway.client.Database.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.client.Database.Mode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class NetworkTimeoutTest {
  @Test
  void sparesAQuietStreamAndEndsEveryCallToAFrozenGateway() throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      LossyProxy proxy = db.own(new LossyProxy(db.gateway().port()));
      Connection connection = db.connect(proxy.jdbcUrl());
      ResultSet rows = connection.createStatement().executeQuery("SELECT STREAM v FROM s");
      connection.setNetworkTimeout(Runnable::run, 1_500);

      Future<Boolean> quiet = blocked(rows::next);
      Thread.sleep(1_700);
      db.feed(0, 1);
      assertThat(outcome(quiet)).isTrue();

      proxy.silence();
      Future<Boolean> reading = blocked(rows::next);
      Future<ResultSet> listing = blocked(() -> connection.getMetaData().getSchemas());
      for (Future<?> call : List.of(reading, listing)) {
        assertFails("08006", () -> outcome(call)).hasMessageContaining("timeout of 1500 ms");
      }
      assertThat(connection.isClosed()).isTrue();
    }
  }

  @Test
  void abortClosesAtOnceAndLeavesTheNetworkToTheExecutor() throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      Future<Boolean> reading = blocked(db.query("SELECT STREAM v FROM s")::next);
      List<Runnable> tasks = new ArrayList<>();

      db.connection().abort(tasks::add);

      assertThat(db.connection().isClosed()).isTrue();
      assertFails("08003", () -> outcome(reading));
      assertThat(tasks).hasSize(1).first().satisfies(Runnable::run);
    }
  }
}
