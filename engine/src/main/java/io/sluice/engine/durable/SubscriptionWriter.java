package io.sluice.engine.durable;

import com.google.common.collect.Lists;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Field;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.subscription.StoredSubscription;
import java.util.List;

/** A subscription, as the target of its own query. */
record SubscriptionWriter(StoredSubscription subscription, Durable query) implements TargetWriter {
  @Override
  public boolean has(long entry) {
    return query.isRepeatable() && subscription.has(entry);
  }

  @Override
  public void forgetEntries() {
    subscription.forgetEntries();
  }

  @Override
  public List<String> write(List<Change> changes, long entry, IntentLog intents) {
    List<Field> columns = query.columns();
    subscription.append(columns, Rows.of(columns, Lists.transform(changes, Change::values)), entry);
    return List.of();
  }
}
