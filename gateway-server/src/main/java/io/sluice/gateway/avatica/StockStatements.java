package io.sluice.gateway.avatica;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.protocol.Argument;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.session.CallService;
import io.sluice.gateway.session.ClientSession;
import io.sluice.gateway.session.ClientStatement;
import io.sluice.gateway.session.Sessions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.remote.Service;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;

/** Runs a stock client's statements as the calls that Sluice's own driver would make. */
final class StockStatements {
  private static final int DEFAULT_FRAME_ROWS = 1_000;

  /** Stock clients cannot show warnings, so each fetch acknowledges them all. */
  private static final long PAST_ALL_WARNINGS = Long.MAX_VALUE;

  /** Well within the time after which clients and Jetty give up on a silent request. */
  private static final long LONGEST_POLL_MILLIS = 30_000;

  private final Sessions sessions;
  private final CallService calls;
  private final long pollMillis;

  StockStatements(Settings settings, Sessions sessions, CallService calls) {
    this.sessions = sessions;
    this.calls = calls;
    // Only its next fetch renews a stock client's lease.
    this.pollMillis = Math.min(LONGEST_POLL_MILLIS, settings.number(Setting.CLIENT_LEASE) / 2);
  }

  /** The answer, if the request is about running a statement. */
  Optional<CompletableFuture<Service.Response>> answer(Service.Request request, Executor executor) {
    if (request instanceof Service.FetchRequest fetch) {
      ClientStatement statement = sessions.get(fetch.connectionId).statement(fetch.statementId);
      return Optional.of(
          fetch(
              statement,
              fetch.offset,
              fetch.fetchMaxRowCount,
              executor,
              frame -> new Service.FetchResponse(frame, false, false, null)));
    }
    if (request instanceof Service.PrepareRequest prepare) {
      return Optional.of(prepare(prepare));
    }
    if (request instanceof Service.PrepareAndExecuteRequest direct) {
      Request.Execute execute =
          new Request.Execute(text(direct.sql), List.of(), Math.max(0, direct.maxRowCount), 0);
      return Optional.of(
          execute(
              direct.connectionId,
              direct.statementId,
              execute,
              direct.maxRowsInFirstFrame,
              executor));
    }
    if (request instanceof Service.ExecuteRequest execute) {
      return Optional.of(executePrepared(execute, executor));
    }
    if (request instanceof Service.ExecuteBatchRequest batch) {
      return Optional.of(executeBatch(batch));
    }
    if (request instanceof Service.PrepareAndExecuteBatchRequest batch) {
      ClientStatement statement = sessions.get(batch.connectionId).statement(batch.statementId);
      CompletableFuture<Reply> counts =
          CompletableFuture.completedFuture(new Reply.Counts(List.of()));
      for (String sql : batch.sqlCommands) {
        counts = counts.thenCompose(before -> executeAfter(before, statement, text(sql)));
      }
      return Optional.of(
          counts.thenApply(reply -> batchResponse(batch.connectionId, batch.statementId, reply)));
    }
    return Optional.empty();
  }

  private CompletableFuture<Service.Response> prepare(Service.PrepareRequest prepare) {
    String sql = text(prepare.sql);
    ClientSession session = sessions.get(prepare.connectionId);
    int id = session.createStatement();
    ClientStatement statement = session.statement(id);
    return calls
        .start(statement, new Request.Describe(sql))
        .thenApply(
            reply -> {
              if (reply instanceof Reply.Failure failure) {
                var unused = session.closeStatement(id);
                return ErrorResponses.of(failure);
              }
              Reply.Shape shape = (Reply.Shape) reply;
              statement.setPrepared(
                  new ClientStatement.Prepared(
                      sql, shape.parameters(), Math.max(0, prepare.maxRowCount)));
              Meta.Signature signature =
                  StockTypes.signature(sql, shape.parameters(), shape.columns(), shape.tables());
              return new Service.PrepareResponse(
                  new Meta.StatementHandle(prepare.connectionId, id, signature), null);
            });
  }

  private CompletableFuture<Service.Response> executePrepared(
      Service.ExecuteRequest request, Executor executor) {
    Meta.StatementHandle handle = request.statementHandle;
    ClientStatement.Prepared prepared =
        sessions.get(handle.connectionId).statement(handle.id).prepared();
    List<Argument> arguments =
        StockValues.arguments(
            request.parameterValues == null ? List.of() : request.parameterValues,
            prepared.parameters());
    // Whatever its name, this request's maxRowCount is the size of the first frame.
    return execute(
        handle.connectionId,
        handle.id,
        new Request.Execute(prepared.sql(), arguments, prepared.maxRows(), 0),
        request.maxRowCount,
        executor);
  }

  private CompletableFuture<Service.Response> execute(
      String connection, int id, Request.Execute execute, int firstFrameRows, Executor executor) {
    ClientStatement statement = sessions.get(connection).statement(id);
    return calls
        .start(statement, execute)
        .thenCompose(
            reply -> {
              if (reply instanceof Reply.Opened opened) {
                Meta.Signature signature =
                    StockTypes.signature(
                        execute.sql(),
                        execute.arguments().stream().map(Argument::type).toList(),
                        opened.columns(),
                        opened.tables());
                // Starting may have taken long, and the client could send nothing meanwhile.
                return fetch(
                    sessions.get(connection).statement(id),
                    0,
                    firstFrameRows,
                    executor,
                    frame ->
                        executed(
                            new Service.ResultSetResponse(
                                connection, id, false, signature, frame, -1, null)));
              }
              return CompletableFuture.completedFuture(
                  reply instanceof Reply.Counts counts
                      ? executed(
                          new Service.ResultSetResponse(
                              connection, id, false, null, null, counts.counts().get(0), null))
                      : ErrorResponses.of((Reply.Failure) reply));
            });
  }

  private CompletableFuture<Service.Response> fetch(
      ClientStatement statement,
      long offset,
      int rows,
      Executor executor,
      Function<Meta.Frame, Service.Response> respond) {
    Request.Fetch fetch =
        new Request.Fetch(offset, rows > 0 ? rows : DEFAULT_FRAME_ROWS, PAST_ALL_WARNINGS);
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(pollMillis);
    return fetchRows(statement, fetch, deadline, executor)
        .thenApply(
            reply -> {
              if (!(reply instanceof Reply.Page page)) {
                return ErrorResponses.of((Reply.Failure) reply);
              }
              Reply.Failure failure = page.failure();
              if (failure != null && page.frames().isEmpty()) {
                return ErrorResponses.of(failure);
              }
              return respond.apply(
                  new Meta.Frame(
                      offset,
                      page.last() && failure == null,
                      StockValues.rows(page.frames(), page.columns())));
            });
  }

  /** Goes on waiting when only a warning has come, since some clients fail on an empty frame. */
  private CompletableFuture<Reply> fetchRows(
      ClientStatement statement, Request.Fetch fetch, long deadline, Executor executor) {
    long waitMillis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
    return calls
        .fetch(statement, statement.serial(), fetch, waitMillis, executor)
        .thenCompose(
            reply ->
                waitMillis > 0
                        && reply instanceof Reply.Page page
                        && page.frames().isEmpty()
                        && !page.last()
                    ? fetchRows(statement, fetch, deadline, executor)
                    : CompletableFuture.completedFuture(reply));
  }

  private CompletableFuture<Service.Response> executeBatch(Service.ExecuteBatchRequest batch) {
    ClientStatement statement = sessions.get(batch.connectionId).statement(batch.statementId);
    ClientStatement.Prepared prepared = statement.prepared();
    List<List<TypedValue>> values =
        batch.hasProtoUpdateBatches()
            ? batch.getProtoUpdateBatches().stream()
                .map(
                    update ->
                        update.getParameterValuesList().stream()
                            .map(
                                value ->
                                    value.getImplicitlyNull() ? null : TypedValue.fromProto(value))
                            .toList())
                .toList()
            : batch.parameterValues;
    Request request =
        new Request.ExecuteBatch(
            prepared.sql(),
            values.stream().map(row -> StockValues.arguments(row, prepared.parameters())).toList());
    return calls
        .start(statement, request)
        .thenApply(reply -> batchResponse(batch.connectionId, batch.statementId, reply));
  }

  /** Runs the next statement of a batch, unless an earlier one failed, and adds its count. */
  private CompletableFuture<Reply> executeAfter(
      Reply before, ClientStatement statement, String sql) {
    if (!(before instanceof Reply.Counts earlier)) {
      return CompletableFuture.completedFuture(before);
    }
    return calls
        .start(statement, new Request.ExecuteBatch(sql, List.of(List.of())))
        .thenApply(
            reply ->
                reply instanceof Reply.Counts counts
                    ? new Reply.Counts(
                        Stream.concat(earlier.counts().stream(), counts.counts().stream()).toList())
                    : reply);
  }

  private static Service.Response executed(Service.ResultSetResponse result) {
    return new Service.ExecuteResponse(List.of(result), false, null);
  }

  private static Service.Response batchResponse(String connection, int id, Reply reply) {
    return reply instanceof Reply.Counts counts
        ? new Service.ExecuteBatchResponse(
            connection,
            id,
            counts.counts().stream().mapToLong(Long::longValue).toArray(),
            false,
            null)
        : ErrorResponses.of((Reply.Failure) reply);
  }

  private static String text(@Nullable String sql) {
    if (sql == null) {
      throw new SluiceException(ErrorCode.PROTOCOL_VIOLATION, "The request has no SQL text");
    }
    return sql;
  }
}
