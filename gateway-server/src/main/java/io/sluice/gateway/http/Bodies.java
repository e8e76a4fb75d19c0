package io.sluice.gateway.http;

import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import javax.servlet.ReadListener;
import javax.servlet.ServletInputStream;
import javax.servlet.http.HttpServletRequest;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** Reads the bodies of requests: each within its limit, and the large ones within the heap. */
final class Bodies {
  /** The longest array that a JVM makes, less one to see that a body is longer. */
  private static final int LARGEST = Integer.MAX_VALUE - 9;

  /** The server's threads are too few for bodies of this size to fill a heap. */
  private static final int SMALL = 1 << 20;

  private static final int HEAP_SHARE = 8;

  private final Settings settings;
  private final int maxBytes;
  private final Semaphore room;

  Bodies(Settings settings) {
    this.settings = settings;
    this.maxBytes = (int) Math.min(LARGEST, settings.number(Setting.MAX_REQUEST_SIZE));
    this.room = new Semaphore(shareOfHeap());
  }

  /** Hands the whole body to the route, or else answers why not. */
  CompletableFuture<HttpReply> read(
      HttpServletRequest request, Function<byte[], CompletableFuture<HttpReply>> route)
      throws IOException {
    long declared = request.getContentLengthLong();
    if (declared > maxBytes) {
      return tooLarge(request);
    }
    InputStream input = request.getInputStream();
    byte[] start =
        declared > SMALL
            ? new byte[0]
            : input.readNBytes(declared < 0 ? SMALL + 1 : (int) declared);
    if (declared <= SMALL && start.length <= SMALL) {
      return start.length > maxBytes ? tooLarge(request) : route.apply(start);
    }
    // One body may always come, however small the heap.
    int share = (int) Math.min(declared < 0 ? maxBytes : declared, shareOfHeap());
    if (!room.tryAcquire(share)) {
      return refuse(
          request,
          HttpReply.text(
              HttpStatus.SERVICE_UNAVAILABLE_503,
              "The gateway is busy with other large requests. Send it again in a moment"));
    }
    boolean handedOver = false;
    try {
      byte[] body = declared < 0 ? readRest(start, input) : IOUtils.toByteArray(input, declared);
      CompletableFuture<HttpReply> answer =
          body.length > maxBytes ? tooLarge(request) : route.apply(body);
      handedOver = true;
      return answer.whenComplete((given, thrown) -> room.release(share));
    } finally {
      if (!handedOver) {
        room.release(share);
      }
    }
  }

  /**
   * Answers once the rest of the body has been thrown away, since a client that is still sending
   * would see a broken connection in place of the reason. No thread waits for the sender.
   */
  static CompletableFuture<HttpReply> refuse(HttpServletRequest request, HttpReply refusal)
      throws IOException {
    CompletableFuture<HttpReply> answer = new CompletableFuture<>();
    boolean waitsToBeAsked =
        Request.getBaseRequest(request).getHttpChannel().isExpecting100Continue();
    if (waitsToBeAsked || request.getInputStream().isFinished()) {
      return CompletableFuture.completedFuture(refusal);
    }
    ServletInputStream input = request.getInputStream();
    input.setReadListener(
        new ReadListener() {
          private final byte[] waste = new byte[8_192];

          @Override
          public void onDataAvailable() throws IOException {
            while (input.isReady() && input.read(waste) >= 0) {
              // Thrown away.
            }
          }

          @Override
          public void onAllDataRead() {
            answer.complete(refusal);
          }

          @Override
          public void onError(Throwable thrown) {
            answer.complete(refusal);
          }
        });
    return answer;
  }

  private byte[] readRest(byte[] start, InputStream input) throws IOException {
    return new SequenceInputStream(
            new ByteArrayInputStream(start), CloseShieldInputStream.wrap(input))
        .readNBytes(maxBytes + 1);
  }

  private CompletableFuture<HttpReply> tooLarge(HttpServletRequest request) throws IOException {
    return refuse(
        request,
        HttpReply.text(
            HttpStatus.PAYLOAD_TOO_LARGE_413,
            "The request is larger than "
                + settings.describe(Setting.MAX_REQUEST_SIZE)
                + ". Send less at a time, or raise the limit"));
  }

  private static int shareOfHeap() {
    return (int) Math.min(LARGEST, Runtime.getRuntime().maxMemory() / HEAP_SHARE);
  }
}
