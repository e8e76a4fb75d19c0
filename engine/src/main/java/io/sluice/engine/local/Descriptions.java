package io.sluice.engine.local;

import io.sluice.connectors.binding.TableBinding;
import io.sluice.engine.api.StreamDescription;
import io.sluice.engine.api.StreamDescription.Kind;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.SystemTables;
import io.sluice.engine.ingest.Ingest;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Describes the catalog's streams, tables and views for database metadata. */
final class Descriptions {
  private Descriptions() {}

  static List<StreamDescription> of(Catalog catalog, Ingest ingest) {
    List<StreamDescription> all = new ArrayList<>();
    for (CatalogEntry entry : catalog.entries()) {
      Object definition = entry.definition();
      if (definition instanceof BaseStream stream) {
        all.add(describe(Kind.STREAM, stream.schema(), "A stream. " + history(stream, ingest)));
      } else if (definition instanceof StreamSchema view
          && view.kind() == StreamSchema.Kind.PLAIN_VIEW) {
        all.add(describe(Kind.VIEW, view, "A view. A SELECT runs its query."));
      } else if (definition instanceof StreamSchema derived) {
        all.add(
            describe(
                Kind.DERIVED_STREAM,
                derived,
                "A derived stream. A plain SELECT runs its query on the history of its inputs."));
      } else if (definition instanceof TableSchema) {
        all.add(describe(Kind.TABLE, entry.schema(), "A table that Sluice keeps."));
      } else if (definition instanceof TableBinding) {
        all.add(describe(Kind.LOOKUP_TABLE, entry.schema(), "A lookup table."));
      } else if (definition instanceof Durable && entry.isSubscription()) {
        all.add(
            describe(
                Kind.SUBSCRIPTION,
                entry.schema(),
                "A subscription. A SELECT sees the rows that are not acknowledged."));
      } else if (definition instanceof Durable && entry.name().kind() == ObjectKind.VIEW) {
        all.add(
            describe(
                Kind.MATERIALIZED_VIEW,
                entry.schema(),
                "A materialized view. A plain SELECT sees the current result of its query."));
      }
    }
    all.add(
        describe(
            Kind.SYSTEM_STREAM,
            catalog.errors().schema(),
            "Rejected messages, row errors and late events. " + history(catalog.errors(), ingest)));
    all.add(
        describe(
            Kind.SYSTEM_TABLE,
            SystemTables.QUERIES,
            "The views, standing queries and open queries."));
    all.add(
        describe(
            Kind.SYSTEM_TABLE,
            SystemTables.STREAMS,
            "The streams, and the state of their sources."));
    all.add(
        describe(
            Kind.SYSTEM_TABLE,
            SystemTables.SUBSCRIPTIONS,
            "The subscriptions, and their positions."));
    return all;
  }

  private static String history(BaseStream stream, Ingest ingest) {
    if (stream.binding().isHistorical()) {
      return "A plain SELECT reads the file.";
    }
    return ingest
        .live(stream)
        .history()
        .map(
            kept ->
                "A plain SELECT sees "
                    + kept.coverage()
                    + (kept.journal().lacks(Long.MAX_VALUE, stream.retain().isEmpty())
                        ? "; that is partial, as earlier ones are lost."
                        : "."))
        .orElse(
            "A plain SELECT sees "
                + stream.retention()
                + " since the first plain SELECT or INSERT.");
  }

  private static StreamDescription describe(Kind kind, StreamSchema schema, String remarks) {
    return new StreamDescription(
        kind,
        schema.schema(),
        schema.name(),
        schema.visibleColumns(),
        schema.computed().stream()
            .collect(Collectors.toMap(column -> column.field().name(), ComputedColumn::text)),
        remarks,
        schema.storedTable().orElse(null));
  }
}
