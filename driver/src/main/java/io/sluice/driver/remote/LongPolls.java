package io.sluice.driver.remote;

import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.CallCodec;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.ReplyCodec;
import io.sluice.driver.session.DriverThreads;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.ProtocolException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.http.HttpStatus;

/**
 * Posts calls that hold no thread while the gateway has no news. It uses the JDK's client, whose
 * one thread ends once nothing refers to it.
 */
final class LongPolls {
  private static final Map<Optional<SSLContext>, Reference<HttpClient>> CLIENTS = new HashMap<>();

  private LongPolls() {}

  static CompletableFuture<Reply> post(Endpoint gateway, Call call) {
    ByteBuffer message = CallCodec.encode(call);
    HttpRequest.Builder request;
    try {
      request = HttpRequest.newBuilder(URI.create(gateway.host().toURI() + Protocol.CALL_PATH));
    } catch (IllegalArgumentException underscoreInHost) {
      return CompletableFuture.failedFuture(underscoreInHost);
    }
    request
        .header("Content-Type", "application/octet-stream")
        .POST(
            HttpRequest.BodyPublishers.ofByteArray(
                message.array(), message.arrayOffset(), message.limit()));
    gateway.authorization().ifPresent(login -> request.header("Authorization", login));
    CompletableFuture<HttpResponse<byte[]>> response =
        client(gateway.tls()).sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    CompletableFuture<Reply> reply =
        response
            .thenApply(LongPolls::decode)
            .orTimeout(2L * call.pollMillis(), TimeUnit.MILLISECONDS);
    var unused = reply.whenComplete((answer, failure) -> response.cancel(true));
    return reply;
  }

  private static Reply decode(HttpResponse<byte[]> response) {
    try {
      if (response.statusCode() != HttpStatus.SC_OK
          || response.headers().firstValue(Protocol.LEASE_HEADER).isEmpty()) {
        throw new ProtocolException("HTTP status " + response.statusCode());
      }
      return ReplyCodec.decode(response.body());
    } catch (ProtocolException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static synchronized HttpClient client(Optional<SSLContext> tls) {
    Reference<HttpClient> kept = CLIENTS.get(tls);
    HttpClient client = kept == null ? null : kept.get();
    if (client == null) {
      HttpClient.Builder builder =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .proxy(HttpClient.Builder.NO_PROXY)
              .executor(DriverThreads::run);
      tls.ifPresent(builder::sslContext);
      client = builder.build();
      CLIENTS.put(tls, new WeakReference<>(client));
    }
    return client;
  }
}
