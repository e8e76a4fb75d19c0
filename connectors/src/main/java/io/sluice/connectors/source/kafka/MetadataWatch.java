package io.sluice.connectors.source.kafka;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Hears when a consumer renews its metadata, as its deserializer may. A consumer fetches by the
 * topic's id, so only after that can it give the records of another topic of the same name.
 */
final class MetadataWatch extends ByteArrayDeserializer implements ClusterResourceListener {
  private final AtomicBoolean renewed = new AtomicBoolean();

  @Override
  public void onUpdate(ClusterResource cluster) {
    renewed.set(true);
  }

  /** Whether it has been renewed since the last call. */
  boolean takeRenewal() {
    return renewed.getAndSet(false);
  }
}
