package io.sluice.driver.remote;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.CallCodec;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.ReplyCodec;
import io.sluice.driver.protocol.Wait;
import io.sluice.driver.session.DriverThreads;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.apache.calcite.avatica.remote.JsonService;
import org.apache.calcite.avatica.remote.Service;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;

/**
 * Posts messages to a gateway on the caller's own thread, and posts them again when a reply is
 * lost.
 */
final class HttpChannel implements Channel {
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 500;
  private static final long TICK_MILLIS = 100;
  static final int LARGEST_BELIEVED_BYTES = 16 << 20;

  /** A modular program may leave it out. */
  private static final boolean HAS_HTTP_MODULE =
      ModuleLayer.boot().findModule("java.net.http").isPresent();

  private final Endpoint gateway;
  private final long retryMillis;
  private final Map<Thread, Wait> blockedThreads = new ConcurrentHashMap<>();
  private final QuickCalls quickCalls;
  private final Future<?> ticks;
  private volatile long leaseMillis;

  HttpChannel(Endpoint gateway, long retryMillis) {
    this.gateway = gateway;
    this.retryMillis = retryMillis;
    this.quickCalls = new QuickCalls(gateway);
    this.ticks =
        DriverThreads.every(
            TICK_MILLIS,
            () -> {
              wakeInterruptedThreads();
              quickCalls.tick();
            });
  }

  @Override
  public Service.Response control(Service.Request request, Wait wait) throws SQLException {
    try {
      ByteBuffer message = ByteBuffer.wrap(JsonService.MAPPER.writeValueAsBytes(request));
      return JsonService.MAPPER.readValue(post("/", message, wait), Service.Response.class);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public Reply call(Call call, Wait wait) throws SQLException {
    ByteBuffer message = CallCodec.encode(call);
    byte[] quick =
        Thread.currentThread().isInterrupted() ? null : quickCalls.send(call, message, wait);
    try {
      return ReplyCodec.decode(quick == null ? post(Protocol.CALL_PATH, message, wait) : quick);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public CompletableFuture<Reply> attempt(Call call) {
    return HAS_HTTP_MODULE
        ? LongPolls.post(gateway, call)
        : CompletableFuture.failedFuture(new IOException("The module java.net.http is absent"));
  }

  @Override
  public long retryMillis() {
    return retryMillis;
  }

  @Override
  public OptionalLong leaseMillis() {
    return OptionalLong.of(leaseMillis);
  }

  @Override
  public void close() {
    ticks.cancel(false);
    quickCalls.close();
  }

  private byte[] post(String path, ByteBuffer message, Wait wait) throws SQLException {
    long firstFailure = 0;
    long pause = 0;
    while (true) {
      try {
        return postOnce(path, message, wait);
      } catch (IOException e) {
        boolean nobodyThere = e instanceof ConnectException || e instanceof UnknownHostException;
        if (!nobodyThere) {
          wait.noteDelivery();
        }
        wait.check();
        if (isRefusedByTls(e)) {
          throw SqlState.CONNECTION_LOST.exception(
              "TLS with the gateway at %s failed (%s). Check that it has TLS on, that its certificate is for this host name, and that sslRootCert or the JVM trusts it"
                  .formatted(gateway, e.getMessage()),
              e);
        }
        if (pause == 0) {
          firstFailure = System.nanoTime();
        }
        // The first failure may be no more than a pooled socket that the gateway has since closed.
        boolean outOfTime =
            pause > 0
                && TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - firstFailure) >= retryMillis;
        if (outOfTime || (nobodyThere && !wait.isPatient())) {
          throw SqlState.CONNECTION_LOST.exception(
              "Cannot reach the gateway at %s (%s). Check that it is running there"
                  .formatted(gateway, e.getMessage()),
              e);
        }
        wait.pause(pause);
        pause = Math.min(LONGEST_PAUSE_MILLIS, Math.max(FIRST_PAUSE_MILLIS, 2 * pause));
      }
    }
  }

  private byte[] postOnce(String path, ByteBuffer message, Wait wait)
      throws IOException, SQLException {
    HttpPost post = new HttpPost(path);
    post.setEntity(
        new ByteArrayEntity(
            message.array(),
            message.arrayOffset(),
            message.limit(),
            ContentType.APPLICATION_OCTET_STREAM));
    gateway.authorization().ifPresent(login -> post.setHeader("Authorization", login));
    wait.beforeBlocking(post::cancel);
    blockedThreads.put(Thread.currentThread(), wait);
    try (ClassicHttpResponse response = gateway.client().executeOpen(gateway.host(), post, null)) {
      return read(response);
    } catch (IllegalStateException e) {
      // The client's way of saying that the request was cancelled between two of its steps.
      throw new IOException(e);
    } finally {
      blockedThreads.remove(Thread.currentThread());
    }
  }

  private byte[] read(ClassicHttpResponse response) throws IOException, SQLException {
    int status = response.getCode();
    Header lease = response.getFirstHeader(Protocol.LEASE_HEADER);
    if (lease == null
        || !lease.getValue().chars().allMatch(Character::isDigit)
        || response.getEntity() == null) {
      if (status >= HttpStatus.SC_SERVER_ERROR) {
        throw new IOException("HTTP status " + status);
      }
      throw SqlState.CONNECTION_REJECTED.exception(
          "The server at %s is not a Sluice gateway: it answered with HTTP status %d"
              .formatted(gateway, status));
    }
    leaseMillis = Long.parseLong(lease.getValue());
    byte[] body = body(response.getEntity());
    // Avatica sends its failures with status 500.
    if (status == HttpStatus.SC_OK || status == HttpStatus.SC_SERVER_ERROR) {
      return body;
    }
    String reason = new String(body, StandardCharsets.UTF_8).strip();
    switch (status) {
      case HttpStatus.SC_UNAUTHORIZED -> throw SqlState.LOGIN_REFUSED.exception(reason);
      case HttpStatus.SC_REQUEST_TOO_LONG -> throw SqlState.LIMIT_EXCEEDED.exception(reason);
      case HttpStatus.SC_REQUEST_TIMEOUT,
          HttpStatus.SC_TOO_MANY_REQUESTS,
          HttpStatus.SC_SERVICE_UNAVAILABLE ->
          throw new IOException(reason);
      default -> throw SqlState.CONNECTION_REJECTED.exception(reason);
    }
  }

  /**
   * Reads straight into its array a body whose length is known, and small enough to be believed.
   */
  private static byte[] body(HttpEntity entity) throws IOException {
    long length = entity.getContentLength();
    if (length < 0 || length > LARGEST_BELIEVED_BYTES) {
      return EntityUtils.toByteArray(entity);
    }
    byte[] body = new byte[(int) length];
    try (DataInputStream content = new DataInputStream(entity.getContent())) {
      content.readFully(body);
    }
    return body;
  }

  /** Unlike a socket that broke in the handshake, this would only happen again. */
  private static boolean isRefusedByTls(IOException failure) {
    return failure instanceof SSLException && !(failure.getCause() instanceof IOException);
  }

  /** A thread that reads from a socket does not notice an interrupt by itself. */
  private void wakeInterruptedThreads() {
    blockedThreads.forEach(
        (thread, wait) -> {
          if (thread.isInterrupted()) {
            wait.abortForInterrupt();
          }
        });
  }

  private SQLException unreadable(IOException cause) {
    return SqlState.PROTOCOL_VIOLATION.exception(
        "The answer of the gateway at %s cannot be read: %s".formatted(gateway, cause.getMessage()),
        cause);
  }
}
