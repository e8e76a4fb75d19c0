package io.sluice.gateway.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.source.httppush.Delivery;
import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PushRouteTest {
  private static final int ROOM = 60;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final CountDownLatch caughtUp = new CountDownLatch(1);
  private final BlockingQueue<Delivery> awaitingDisk = new LinkedBlockingQueue<>();

  @Test
  void aPathThatPushesBackHoldsUpNothingElse() throws Exception {
    Settings settings = Settings.DEFAULTS.with(Setting.MAX_REQUEST_SIZE, ROOM + "KiB");
    try (Engine engine = LocalEngine.start(settings);
        Gateway gateway = Gateway.start(stalling(engine), settings, "127.0.0.1", 0)) {
      List<CompletableFuture<Integer>> stalled =
          Stream.generate(() -> post(gateway, "/slow")).limit(ROOM + 1).toList();
      assertThat(CompletableFuture.anyOf(stalled.toArray(CompletableFuture<?>[]::new)).get())
          .isEqualTo(503);

      try (Connection connection = DriverManager.getConnection(gateway.jdbcUrl());
          Statement statement = connection.createStatement()) {
        statement.execute("CREATE STREAM p () WITH (TYPE='httppush', DATASOURCE='/fast')");
        ResultSet rows = statement.executeQuery("SELECT STREAM * FROM p");
        assertThat(post(gateway, "/fast").get()).isEqualTo(200);
        assertThat(rows.next()).isTrue();
      }
      assertThat(stalled).filteredOn(CompletableFuture::isDone).hasSize(1);
      caughtUp.countDown();
      assertThat(stalled.stream().map(CompletableFuture::join))
          .filteredOn(status -> status == 404)
          .hasSize(ROOM);
    }
  }

  @Test
  void sendersWaitTogetherForTheDiskAndEachHearsWhatBecameOfItsMessage() throws Exception {
    try (Engine engine = LocalEngine.start(Settings.DEFAULTS);
        Gateway gateway = Gateway.start(stalling(engine), Settings.DEFAULTS, "127.0.0.1", 0)) {
      CompletableFuture<Integer> first = post(gateway, "/journalled");
      Delivery firstDelivery = awaitingDisk.take();
      CompletableFuture<Integer> second = post(gateway, "/journalled");
      awaitingDisk.take().refusal().complete(Optional.of("The disk is full"));

      assertThat(second.get()).isEqualTo(503);
      assertThat(first).isNotDone();
      firstDelivery.refusal().complete(Optional.empty());
      assertThat(first.get()).isEqualTo(200);
    }
  }

  /** The engine, except that the test decides when pushes to two paths go on. */
  private Engine stalling(Engine engine) {
    return (Engine)
        Proxy.newProxyInstance(
            Engine.class.getClassLoader(),
            new Class<?>[] {Engine.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("as")) {
                return proxy;
              }
              if (method.getName().equals("push") && arguments[0].equals("/slow")) {
                caughtUp.await();
              }
              if (method.getName().equals("push") && arguments[0].equals("/journalled")) {
                Delivery delivery = new Delivery(Delivery.Kind.ACCEPTED, new CompletableFuture<>());
                awaitingDisk.add(delivery);
                return delivery;
              }
              return method.invoke(engine, arguments);
            });
  }

  private CompletableFuture<Integer> post(Gateway gateway, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + gateway.port() + path))
            .POST(HttpRequest.BodyPublishers.ofString("{}" + " ".repeat(1022)))
            .build();
    return client
        .sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .thenApply(HttpResponse::statusCode);
  }
}
