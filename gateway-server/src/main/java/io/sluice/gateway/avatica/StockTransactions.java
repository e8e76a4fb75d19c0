package io.sluice.gateway.avatica;

import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.gateway.session.CallService;
import io.sluice.gateway.session.ClientSession;
import io.sluice.gateway.session.Sessions;
import java.sql.Connection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.calcite.avatica.ConnectionPropertiesImpl;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.remote.JsonService;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/** Answers Avatica's requests that set a connection's properties or end its transaction. */
record StockTransactions(Sessions sessions, CallService calls) {
  /** The answer, if the request is one of those. */
  Optional<CompletableFuture<Service.Response>> answer(Service.Request request) {
    if (request instanceof Service.ConnectionSyncRequest sync) {
      return Optional.of(sync(sessions.get(sync.connectionId), sync.connProps));
    }
    if (request instanceof Service.CommitRequest commit) {
      return Optional.of(
          end(sessions.get(commit.connectionId), true, () -> emptyResponse("commit")));
    }
    if (request instanceof Service.RollbackRequest rollback) {
      return Optional.of(
          end(sessions.get(rollback.connectionId), false, () -> emptyResponse("rollback")));
    }
    return Optional.empty();
  }

  private CompletableFuture<Service.Response> sync(
      ClientSession session, Meta.@Nullable ConnectionProperties given) {
    CallContext before = session.context();
    ConnectionPropertiesImpl wanted =
        new ConnectionPropertiesImpl(
            before.autoCommit(), before.readOnly(), before.isolation(), null, null);
    if (given != null) {
      wanted.merge(given);
    }
    wanted.setTransactionIsolation(
        Math.max(wanted.getTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED));
    Supplier<Service.Response> apply =
        () -> {
          session.configure(
              wanted.isAutoCommit(), wanted.isReadOnly(), wanted.getTransactionIsolation());
          return new Service.ConnectionSyncResponse(wanted.setDirty(false), null);
        };
    return wanted.isAutoCommit() == before.autoCommit()
        ? CompletableFuture.completedFuture(apply.get())
        : end(session, true, apply);
  }

  private CompletableFuture<Service.Response> end(
      ClientSession session, boolean commit, Supplier<Service.Response> success) {
    int id = session.createStatement();
    return calls
        .start(session.statement(id), new Request.EndTransaction(commit))
        .thenApply(
            reply -> {
              var unused = session.closeStatement(id);
              return reply instanceof Reply.Failure failure
                  ? ErrorResponses.of(failure)
                  : success.get();
            });
  }

  /** Builds one of the responses whose constructor only Jackson may call. */
  private static Service.Response emptyResponse(String name) {
    return JsonService.MAPPER.convertValue(Map.of("response", name), Service.Response.class);
  }
}
