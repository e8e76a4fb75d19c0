package io.sluice.engine.local;

import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.durable.DurableQueries;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.subscription.StoredSubscription;
import io.sluice.engine.subscription.Subscriptions;
import io.sluice.engine.table.Tables;
import io.sluice.planner.catalog.StreamSchema;

/** Tells the planner about how many rows a plain SELECT would read, without reading any. */
record InputSizes(
    Ingest ingest, DurableQueries durables, Subscriptions subscriptions, Tables tables) {
  /** Negative for a file or a lookup table, whose rows are not counted. */
  long of(StreamSchema stream, Catalog catalog) {
    if (stream.isSubscription()) {
      return catalog
          .find(ObjectName.stream(stream.name()))
          .flatMap(subscriptions::find)
          .map(StoredSubscription::size)
          .orElse(0L);
    }
    return switch (stream.kind()) {
      case STREAM ->
          catalog
              .base(stream)
              .filter(base -> !base.binding().isHistorical())
              .map(this::events)
              .orElse(-1L);
      case VIEW ->
          stream.storedTable().isPresent()
              ? tables.rowCount(catalog.require(ObjectName.stream(stream.name())))
              : durables.rowCount(ObjectName.stream(stream.name()));
      case SYSTEM_TABLE -> 0;
      case PLAIN_VIEW, TABLE -> -1;
    };
  }

  private long events(BaseStream stream) {
    return ingest.live(stream).history().map(history -> history.journal().size()).orElse(0L);
  }
}
