package io.sluice.gateway.http;

import io.sluice.connectors.support.Daemons;
import io.sluice.driver.protocol.Protocol;
import io.sluice.engine.api.Caller;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.login.LoginResult;
import io.sluice.gateway.login.Logins;
import io.sluice.gateway.session.CallService;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.servlet.http.HttpServletRequest;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.HttpConnection;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** Upgrades a driver's socket to a {@link CallConnection}. */
final class CallSocketRoute implements Route, AutoCloseable {
  /** Each has a thread. Further drivers go on posting their calls. */
  private static final int MOST_SOCKETS = 64;

  private final CallService calls;
  private final Logins logins;
  private final UnsentAnswers unsent;
  private final int maxCallBytes;
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MOST_SOCKETS,
          CallConnection.IDLE_MILLIS,
          TimeUnit.MILLISECONDS,
          new SynchronousQueue<>(),
          task -> Daemons.newThread("socket", task));

  CallSocketRoute(CallService calls, Logins logins, UnsentAnswers unsent, Settings settings) {
    this.unsent = unsent;
    this.calls = calls;
    this.logins = logins;
    this.maxCallBytes =
        (int) Math.min(Protocol.SOCKET_CALL_BYTES, settings.number(Setting.MAX_REQUEST_SIZE));
  }

  @Override
  public String method() {
    return "GET";
  }

  @Override
  public CompletableFuture<HttpReply> answer(
      Caller caller, HttpServletRequest request, byte[] body, Executor executor) {
    if (!Protocol.SOCKET_PROTOCOL.equals(request.getHeader("Upgrade"))) {
      return CompletableFuture.completedFuture(HttpReply.wrongMethod("POST"));
    }
    String authorization = request.getHeader("Authorization");
    String address = request.getRemoteAddr();
    request.setAttribute(
        HttpConnection.UPGRADE_CONNECTION_ATTRIBUTE,
        new CallConnection(
            Request.getBaseRequest(request).getHttpChannel().getEndPoint(),
            threads,
            unsent,
            maxCallBytes,
            () -> callsOf(authorization, address)));
    return CompletableFuture.completedFuture(
        new HttpReply(
            HttpStatus.SWITCHING_PROTOCOLS_101,
            "application/octet-stream",
            ByteBuffer.allocate(0),
            Map.of("Connection", "Upgrade", "Upgrade", Protocol.SOCKET_PROTOCOL)));
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  /** Asked for each call, as the user may have lost the role or the password since. */
  private Optional<CallService> callsOf(@Nullable String authorization, String address) {
    return logins.check(authorization, address).getNow(LoginResult.Refused.BUSY)
            instanceof LoginResult.Admitted admitted
        ? Optional.of(calls.as(admitted.caller()))
        : Optional.empty();
  }
}
