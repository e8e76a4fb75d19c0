package io.sluice.gateway.embedded;

import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Wait;
import io.sluice.gateway.avatica.AvaticaService;
import io.sluice.gateway.session.CallService;
import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.avatica.remote.Service;

/**
 * Hands the driver's messages to the services that a gateway runs, as objects and without copying.
 */
final class EmbeddedChannel implements Channel {

  private final CallService calls;
  private final AvaticaService avatica;

  private final Runnable onClose;
  private final AtomicBoolean closed = new AtomicBoolean();

  EmbeddedChannel(CallService calls, AvaticaService avatica, Runnable onClose) {
    this.calls = calls;
    this.avatica = avatica;
    this.onClose = onClose;
  }

  @Override
  public Service.Response control(Service.Request request, Wait wait) throws SQLException {
    wait.check();
    return wait.until(avatica.answer(request, Runnable::run));
  }

  @Override
  public Reply call(Call call, Wait wait) throws SQLException {
    wait.check();
    return wait.until(calls.answerInPlace(call));
  }

  @Override
  public CompletableFuture<Reply> attempt(Call call) {
    return calls.answerInPlace(call);
  }

  @Override
  public OptionalLong leaseMillis() {
    return OptionalLong.empty();
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      onClose.run();
    }
  }
}
