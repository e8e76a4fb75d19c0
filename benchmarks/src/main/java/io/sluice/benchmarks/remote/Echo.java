package io.sluice.benchmarks.remote;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.handler.AbstractHandler;

/**
 * HTTP round trips over a kept loopback connection, with the gateway's and the driver's libraries.
 */
final class Echo implements AutoCloseable {
  private final org.eclipse.jetty.server.Server server =
      new org.eclipse.jetty.server.Server(
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final CloseableHttpClient client = HttpClients.createMinimal();
  private final HttpHost host;

  Echo() throws Exception {
    server.setHandler(
        new AbstractHandler() {
          @Override
          public void handle(
              String path,
              Request exchange,
              HttpServletRequest request,
              HttpServletResponse response)
              throws IOException {
            exchange.setHandled(true);
            byte[] body = request.getInputStream().readNBytes(request.getContentLength());
            exchange.getResponse().getHttpOutput().sendContent(ByteBuffer.wrap(body));
          }
        });
    server.start();
    host = new HttpHost(Server.LOOPBACK, server.getURI().getPort());
  }

  void roundTrip(byte[] body) throws IOException {
    HttpPost post = new HttpPost("/");
    post.setEntity(new ByteArrayEntity(body, ContentType.APPLICATION_OCTET_STREAM));
    byte[] answer =
        client.execute(host, post, response -> EntityUtils.toByteArray(response.getEntity()));
    if (!Arrays.equals(answer, body)) {
      throw new IOException("The answer is not what was sent");
    }
  }

  @Override
  public void close() throws IOException {
    try (client) {
      org.eclipse.jetty.util.component.LifeCycle.stop(server);
    }
  }
}
