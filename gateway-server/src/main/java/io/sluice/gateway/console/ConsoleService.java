package io.sluice.gateway.console;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.session.CallService;
import io.sluice.gateway.session.Sessions;
import io.sluice.gateway.wire.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** Answers the page in JSON. Its statements take the same way as those of the driver. */
public final class ConsoleService {
  /** Short, since all the tabs of a browser take turns at six sockets. */
  private static final int POLL_MILLIS = 1_000;

  private static final int POLLS_PER_LEASE = 4;
  private static final int PAGE_ROWS = 5_000;
  private static final long ONLY_SERIAL = 1;

  /** Without its own limit on texts, so that a long script meets one that has a name. */
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .build();

  private final Engine engine;
  private final Settings settings;
  private final int pollMillis;
  private final Sessions sessions;
  private final CallService calls;
  private final BooleanSupplier hasUsers;

  public ConsoleService(
      Engine engine,
      Settings settings,
      Sessions sessions,
      CallService calls,
      BooleanSupplier hasUsers) {
    this.engine = engine;
    this.settings = settings;
    this.pollMillis =
        (int) Math.min(POLL_MILLIS, settings.number(Setting.CLIENT_LEASE) / POLLS_PER_LEASE);
    this.sessions = sessions;
    this.calls = calls;
    this.hasUsers = hasUsers;
  }

  /**
   * Answers without making the calling thread wait.
   *
   * @param executor writes an answer that had to wait
   * @throws IOException if the body is not a call
   */
  public CompletableFuture<byte[]> answer(Caller caller, byte[] body, Executor executor)
      throws IOException {
    PageCall call = JSON.readValue(body, PageCall.class);
    if (call == null) {
      throw new IOException("It is null");
    }
    return CompletableFuture.completedFuture(call)
        .thenCompose(read -> run(caller, read, executor))
        .exceptionally(thrown -> Replies.of(Failures.of(thrown)))
        .thenApply(ConsoleService::write);
  }

  private CompletableFuture<Object> run(Caller caller, PageCall call, Executor executor) {
    if (call instanceof PageCall.Execute execute) {
      Request request = new Request.Execute(execute.sql(), List.of(), 0, 0);
      return forward(caller, execute.connection(), execute.statement(), request, executor)
          .thenApplyAsync(
              reply ->
                  reply instanceof Reply.Failure
                      ? Map.of(
                          "failure",
                          reply,
                          "inTransaction",
                          sessions.as(caller).get(execute.connection()).isInTransaction())
                      : Replies.of(reply),
              executor);
    }
    if (call instanceof PageCall.Fetch fetch) {
      Request request = new Request.Fetch(fetch.offset(), PAGE_ROWS, fetch.warningOffset());
      return forward(caller, fetch.connection(), fetch.statement(), request, executor)
          .thenApplyAsync(Replies::of, executor);
    }
    return CompletableFuture.completedFuture(runAtOnce(caller, call));
  }

  private Object runAtOnce(Caller caller, PageCall call) {
    Sessions own = sessions.as(caller);
    if (call instanceof PageCall.Open) {
      String connection = UUID.randomUUID().toString();
      own.open(connection, Map.of());
      return Map.of("connection", connection, "statement", own.get(connection).createStatement());
    }
    if (call instanceof PageCall.AddStatement add) {
      return Map.of(
          "connection", add.connection(), "statement", own.get(add.connection()).createStatement());
    }
    if (call instanceof PageCall.CloseStatement close) {
      var unused = own.get(close.connection()).closeStatement(close.statement());
      return Map.of();
    }
    if (call instanceof PageCall.Close close) {
      var unused = own.close(close.connection());
      return Map.of();
    }
    if (call instanceof PageCall.Split split) {
      return Map.of("statements", split(split.script()));
    }
    return call instanceof PageCall.Catalog
        ? Map.of("objects", engine.as(caller).streams().stream().map(CatalogObject::of).toList())
        : Overview.of(engine.as(caller), caller, hasUsers.getAsBoolean());
  }

  private List<PlacedStatement> split(String script) {
    if (script.length() > settings.number(Setting.MAX_SQL_SIZE)) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "The script is longer than "
              + settings.describe(Setting.MAX_SQL_SIZE)
              + ". Select a part of it and run that, or run it with bin/sluice sql");
    }
    return PlacedStatement.split(script);
  }

  private CompletableFuture<Reply> forward(
      Caller caller, String connection, int statement, Request request, Executor executor) {
    return calls
        .as(caller)
        .answer(new Call(connection, statement, ONLY_SERIAL, pollMillis, request), executor);
  }

  private static byte[] write(Object answer) {
    try {
      return JSON.writeValueAsBytes(answer);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
