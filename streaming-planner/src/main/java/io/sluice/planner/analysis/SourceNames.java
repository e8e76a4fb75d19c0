package io.sluice.planner.analysis;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlIdentifier;

/** What a name in FROM stands for at each point of one statement: a query of WITH, or a stream. */
final class SourceNames {
  private final StreamCatalog catalog;
  private final QueryHints hints;
  private final Map<String, StreamTable> tables = new LinkedHashMap<>();

  /** The queries that WITH has named so far, innermost first, each with its columns. */
  private final Deque<FromScope.Item> named = new ArrayDeque<>();

  /** How much history the streams that are named now start from, or 0. */
  private long replayMillis;

  /** Whether the views that are named now stand under FOR SYSTEM_TIME AS OF. */
  private boolean asOf;

  private int timesNamedAsOf;

  SourceNames(StreamCatalog catalog, QueryHints hints) {
    this.hints = hints;
    this.catalog = catalog;
  }

  /** The streams that the statement names. */
  List<StreamTable> tables() {
    return List.copyOf(tables.values());
  }

  /** Rewrites something whose streams start from history, if a hint says so. */
  <T> T replaying(Optional<Long> millis, Supplier<T> rewriting) {
    long outer = replayMillis;
    replayMillis = millis.orElse(outer);
    T rewritten = rewriting.get();
    replayMillis = outer;
    return rewritten;
  }

  /** Rewrites a name that FOR SYSTEM_TIME AS OF follows, and so all that a plain view reads. */
  <T> T asOf(Supplier<T> rewriting) {
    boolean outer = asOf;
    asOf = true;
    T rewritten = rewriting.get();
    asOf = outer;
    return rewritten;
  }

  /** How often a materialized view or a stored table has been named so. */
  int timesNamedAsOf() {
    return timesNamedAsOf;
  }

  void enterWith(FromScope.Item query) {
    named.push(query);
  }

  void leaveWith() {
    named.pop();
  }

  /** Rewrites the query of a derived stream, which sees none of its reader's names. */
  <T> T outsideWith(Supplier<T> rewriting) {
    List<FromScope.Item> outer = List.copyOf(named);
    named.clear();
    T rewritten = rewriting.get();
    named.addAll(outer);
    return rewritten;
  }

  StreamTable table(SqlIdentifier name) {
    StreamSchema stream;
    try {
      stream = catalog.require(name.names);
    } catch (SluiceException e) {
      throw SqlText.error(e.code(), name.getParserPosition(), e.getMessage());
    }
    if (asOf && stream.kind() == StreamSchema.Kind.STREAM) {
      throw SqlText.unsupported(
          name.getParserPosition(),
          "FOR SYSTEM_TIME AS OF needs a table or a materialized view, and '%s' is a stream; to join the latest event of each key, write %s#unique(key)"
              .formatted(stream.displayName(), stream.displayName()));
    }
    if (asOf && stream.view() != null) {
      stream = stream.asOf();
      timesNamedAsOf++;
    }
    StreamTable table =
        new StreamTable(replayMillis == 0 ? stream : stream.replaying(replayMillis), hints);
    return tables.computeIfAbsent(stream.schema() + "." + table.tableName(), unused -> table);
  }

  Optional<FromScope.Item> withItem(SqlIdentifier name) {
    return named.stream()
        .filter(item -> name.isSimple() && item.alias().equalsIgnoreCase(name.getSimple()))
        .findFirst();
  }
}
