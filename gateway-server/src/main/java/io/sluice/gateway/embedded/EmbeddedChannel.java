package io.sluice.gateway.embedded;

import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.Wait;
import io.sluice.gateway.avatica.AvaticaService;
import io.sluice.gateway.engine.api.Engine;
import io.sluice.gateway.session.CallService;
import io.sluice.gateway.session.Sessions;
import io.sluice.gateway.settings.Settings;
import java.sql.SQLException;
import java.util.OptionalLong;
import org.apache.calcite.avatica.remote.Service;

/**
 * Hands the driver's messages to the services that a gateway runs, as objects and without copying.
 */
final class EmbeddedChannel implements Channel {
  private final Settings settings;
  private final CallService calls;
  private final AvaticaService avatica;

  EmbeddedChannel(Engine engine, Settings settings) {
    Sessions sessions = new Sessions(settings);
    this.settings = settings;
    this.calls = new CallService(engine, sessions);
    this.avatica = new AvaticaService(engine, settings, sessions, calls);
  }

  Settings settings() {
    return settings;
  }

  @Override
  public Service.Response control(Service.Request request, Wait wait) throws SQLException {
    wait.check();
    return wait.until(avatica.answer(request, Runnable::run));
  }

  @Override
  public Reply call(Call call, Wait wait) throws SQLException {
    wait.check();
    return wait.until(
        call.request() instanceof Request.Append
            ? calls.answerInPlace(call)
            : calls.answer(call, Runnable::run));
  }

  @Override
  public OptionalLong leaseMillis() {
    return OptionalLong.empty();
  }

  /** Does nothing, since all connections to the engine share this channel. */
  @Override
  public void close() {}
}
