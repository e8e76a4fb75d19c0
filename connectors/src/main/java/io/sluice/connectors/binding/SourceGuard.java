package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Decompression;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.util.Map;
import java.util.Set;

/**
 * Unpacks the messages of every source, holds them to the size limit, says where rejected input was
 * found, and redacts its errors.
 */
record SourceGuard(
    Source source,
    SourceListener listener,
    Decompression decompression,
    int limit,
    Redactor redactor)
    implements SourceListener {
  @Override
  public void onMessage(Message message) throws InterruptedException {
    Message unpacked;
    try {
      unpacked = unpack(message, source, decompression, limit);
    } catch (SluiceException refusal) {
      onRejected(refusal.getMessage(), message);
      return;
    }
    listener.onMessage(unpacked);
  }

  @Override
  public boolean offer(Message message) {
    // Unpacking may take long, and the caller must not be kept.
    return decompression == Decompression.NONE
        && message.payload().length <= limit
        && listener.offer(message);
  }

  @Override
  public void onRejected(String reason, Message message) throws InterruptedException {
    listener.onRejected(
        redactor.redact(source.locate(message).map(place -> place + ": " + reason).orElse(reason)),
        message.withPayload(Payloads.beginning(message.payload())));
  }

  @Override
  public void onPartitions(Map<String, String> offsets) throws InterruptedException {
    listener.onPartitions(offsets);
  }

  @Override
  public void onBacklog(Set<String> partitions) throws InterruptedException {
    listener.onBacklog(partitions);
  }

  @Override
  public void onDisconnected(String reason) throws InterruptedException {
    listener.onDisconnected(redactor.redact(reason));
  }

  @Override
  public void onReconnected() throws InterruptedException {
    listener.onReconnected();
  }

  @Override
  public void onGap(Gap gap) throws InterruptedException {
    listener.onGap(new Gap(gap.from(), gap.to(), redactor.redact(gap.cause())));
  }

  @Override
  public void onPosition(Position position) throws InterruptedException {
    listener.onPosition(position);
  }

  @Override
  public void onEnd() throws InterruptedException {
    listener.onEnd();
  }

  @Override
  public void onFailure(SluiceException failure) throws InterruptedException {
    listener.onFailure(redactor.redact(failure));
  }

  static Message unpack(Message message, Source source, Decompression decompression, int limit) {
    if (message.payload().length > limit) {
      throw Payloads.reject(Payloads.tooLarge(limit));
    }
    if (decompression == Decompression.NONE || source.hasUnpacked(message)) {
      return message;
    }
    byte[] content = decompression.unpack(message.payload(), limit);
    if (content.length > limit) {
      throw Payloads.reject(Payloads.tooLarge(limit) + ", once it is unpacked");
    }
    return message.withPayload(content);
  }
}
