package io.sluice.gateway.avatica;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Engine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.session.CallService;
import io.sluice.gateway.session.Sessions;
import io.sluice.gateway.wire.Failures;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/**
 * Answers Avatica's requests. It stands in for Avatica's {@code LocalService}, which would hold a
 * thread for each fetch that waits, and would report a lost statement as an empty answer.
 */
public final class AvaticaService {
  private final Sessions sessions;
  private final StockListings listings;
  private final StockStatements statements;
  private final StockTransactions transactions;

  public AvaticaService(Engine engine, Settings settings, Sessions sessions, CallService calls) {
    this.sessions = sessions;
    this.listings = new StockListings(engine, sessions);
    this.statements = new StockStatements(settings, sessions, calls);
    this.transactions = new StockTransactions(sessions, calls);
  }

  /**
   * The future never fails: a failure is an error response.
   *
   * @param executor builds a frame that had to wait
   */
  public CompletableFuture<Service.Response> answer(Service.Request request, Executor executor) {
    CompletableFuture<Service.Response> response;
    try {
      response =
          statements
              .answer(request, executor)
              .or(() -> transactions.answer(request))
              .or(() -> close(request))
              .orElseGet(
                  () ->
                      CompletableFuture.completedFuture(
                          listings.answer(request).orElseGet(() -> control(request))));
    } catch (RuntimeException e) {
      response = CompletableFuture.failedFuture(e);
    }
    return response.exceptionally(thrown -> ErrorResponses.of(Failures.of(thrown)));
  }

  /** A close is answered once its queries have stopped, so that its client no longer sees them. */
  private Optional<CompletableFuture<Service.Response>> close(Service.Request request) {
    if (request instanceof Service.CloseConnectionRequest close) {
      return Optional.of(
          sessions
              .close(connectionId(close.connectionId))
              .thenApply(done -> new Service.CloseConnectionResponse()));
    }
    if (request instanceof Service.CloseStatementRequest close) {
      return Optional.of(
          sessions
              .get(close.connectionId)
              .closeStatement(close.statementId)
              .thenApply(done -> new Service.CloseStatementResponse()));
    }
    return Optional.empty();
  }

  private Service.Response control(Service.Request request) {
    if (request instanceof Service.OpenConnectionRequest open) {
      sessions.open(connectionId(open.connectionId), open.info == null ? Map.of() : open.info);
      return new Service.OpenConnectionResponse();
    }

    if (request instanceof Service.CreateStatementRequest create) {
      return new Service.CreateStatementResponse(
          create.connectionId, sessions.get(create.connectionId).createStatement(), null);
    }

    if (request instanceof Service.SyncResultsRequest) {
      // To answer that there are no more results would look like a clean end.
      throw new SluiceException(
          ErrorCode.CONNECTION_LOST, "The result cannot be continued. Run the query again");
    }
    throw new SluiceException(
        ErrorCode.PROTOCOL_VIOLATION,
        "The gateway does not serve " + request.getClass().getSimpleName());
  }

  private static String connectionId(@Nullable String id) {
    if (id == null) {
      throw new SluiceException(ErrorCode.PROTOCOL_VIOLATION, "The request has no connectionId");
    }
    return id;
  }
}
