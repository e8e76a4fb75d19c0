package io.sluice.engine.durable;

import com.google.common.collect.Lists;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.batch.Batch;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.subscription.StoredSubscription;
import java.util.List;

/** A subscription, as the target of its own query. */
record SubscriptionWriter(StoredSubscription subscription, Durable query) implements TargetWriter {
  @Override
  public boolean has(long entry) {
    return subscription.has(entry);
  }

  @Override
  public void forgetEntries() {
    subscription.forgetEntries();
  }

  @Override
  public boolean takesBatches() {
    return true;
  }

  @Override
  public List<String> write(List<Batch> batches, long entry) {
    subscription.append(query.columns(), Lists.transform(batches, Batch::rows), entry);
    return List.of();
  }

  @Override
  public List<String> write(List<Change> changes, long entry, IntentLog intents) {
    throw new IllegalStateException("A subscription takes batches");
  }
}
