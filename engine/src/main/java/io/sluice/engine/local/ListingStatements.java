package io.sluice.engine.local;

import io.sluice.core.spi.Field;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.snapshot.SeenFields;
import io.sluice.engine.visibility.Visibility;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Answers SHOW, DESCRIBE, and EXPLAIN of a definition. */
final class ListingStatements {
  private final EngineParts parts;
  private final Visibility visibility;

  ListingStatements(EngineParts parts, Visibility visibility) {
    this.parts = parts;
    this.visibility = visibility;
  }

  /** Nothing for any other statement. */
  Optional<ListingResult> of(Statement statement, Catalog now) {
    if (statement instanceof Statement.Show show) {
      return Optional.of(ListingResult.objects(now.list(show.kind()), visibility));
    }
    if (statement instanceof Statement.ShowCreate show) {
      return Optional.of(
          ListingResult.definition(
              visibility.definition(now.require(new ObjectName(show.kind(), show.name())))));
    }
    if (statement instanceof Statement.ExplainQuery explain) {
      return Optional.of(ListingResult.plan(parts.catalog.explain(explain)));
    }
    if (statement instanceof Statement.ExplainCreate explain) {
      return Optional.of(ListingResult.plan(parts.catalog.explain(explain)));
    }
    if (statement instanceof Statement.Describe describe) {
      StreamSchema schema = now.require(describe.stream());
      List<Field> seen =
          schema.isSchemaless()
              ? SeenFields.of(now.base(schema).orElseThrow(), parts.ingest)
              : List.of();
      Stream<Field> all =
          Stream.concat(
              seen.stream().filter(field -> schema.computedColumn(field.name()).isEmpty()),
              schema.computed().stream().map(ComputedColumn::field));
      return Optional.of(
          ListingResult.columns(seen.isEmpty() ? schema.visibleColumns() : all.toList()));
    }
    return statement instanceof Statement.ShowQueries
        ? Optional.of(ListingResult.queries(visibility.queries(now)))
        : Optional.empty();
  }
}
