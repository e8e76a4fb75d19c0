package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.util.Map;
import java.util.Set;

/**
 * Holds every source to the message size limit, says where rejected input was found, and redacts
 * its errors.
 */
record SourceGuard(Source source, SourceListener listener, int limit, Redactor redactor)
    implements SourceListener {
  @Override
  public void onMessage(Message message) throws InterruptedException {
    if (message.payload().length > limit) {
      onRejected(Payloads.tooLarge(limit), message);
    } else {
      listener.onMessage(message);
    }
  }

  @Override
  public boolean offer(Message message) {
    return message.payload().length <= limit && listener.offer(message);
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
  public void onEnd() throws InterruptedException {
    listener.onEnd();
  }

  @Override
  public void onFailure(SluiceException failure) throws InterruptedException {
    listener.onFailure(redactor.redact(failure));
  }
}
