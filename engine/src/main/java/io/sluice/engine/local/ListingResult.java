package io.sluice.engine.local;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.api.QueryHandle;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.ResultSink;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.SystemTables;
import io.sluice.engine.visibility.Visibility;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The whole result of a SHOW, DESCRIBE or EXPLAIN. */
record ListingResult(List<Field> columns, List<? extends List<? extends @Nullable Object>> rows) {
  private static final QueryHandle FINISHED =
      new QueryHandle() {
        @Override
        public void resume() {}

        @Override
        public void close() {}
      };

  static ListingResult objects(List<CatalogEntry> entries, Visibility visibility) {
    return new ListingResult(
        texts("name", "definition"),
        entries.stream()
            .map(entry -> List.of(entry.name().name(), visibility.definition(entry)))
            .toList());
  }

  static ListingResult definition(String sql) {
    return new ListingResult(texts("definition"), List.of(List.of(sql)));
  }

  static ListingResult columns(List<Field> columns) {
    return new ListingResult(
        texts("name", "type"),
        columns.stream().map(column -> List.of(column.name(), column.type().toString())).toList());
  }

  static ListingResult plan(List<String> lines) {
    return new ListingResult(texts("plan"), lines.stream().map(List::of).toList());
  }

  static ListingResult queries(List<QueryStatus> queries) {
    return new ListingResult(
        SystemTables.QUERIES.columns(), queries.stream().map(SystemTables::row).toList());
  }

  Outcome writeTo(ResultSink sink, long maxRows) {
    int count = (int) (maxRows == 0 ? rows.size() : Math.min(maxRows, rows.size()));
    if (count > 0) {
      sink.rows(new Batch(Rows.of(columns, rows.subList(0, count)), new long[count]));
    }
    sink.end();
    return new Outcome.Result(columns, FINISHED, false, List.of());
  }

  private static List<Field> texts(String... names) {
    return Arrays.stream(names).map(name -> new Field(name, DataType.STRING)).toList();
  }
}
