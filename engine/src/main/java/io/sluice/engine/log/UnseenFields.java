package io.sluice.engine.log;

import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.core.convert.Names;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Warns of what a scan reads in vain: a field that no message has, or a column that a header lacks.
 * Guarded by itself, as a feed and a reader of its journal may both decode for the scan.
 */
public final class UnseenFields {
  /** A field that this many messages lack is probably misspelt. */
  private static final int MESSAGES_BEFORE_DOUBT = 100;

  private final String stream;
  private final Consumer<String> warnings;
  private final Set<String> names = new LinkedHashSet<>();

  /** The declared columns that the scan reads, less those that it has been warned of. */
  private final Set<String> columns = new LinkedHashSet<>();

  private int messagesSeen;

  UnseenFields(PlanNode.Scan scan, Consumer<String> warnings) {
    this.stream = scan.stream().displayName();
    this.warnings = warnings;
    scan.columns().stream()
        .filter(column -> column.origin() == ScanColumn.Origin.FIELD)
        .map(column -> column.field().name())
        .filter(name -> !Names.isIfSent(name))
        .forEach((scan.stream().isSchemaless() ? names : columns)::add);
  }

  /** How many messages may be decoded before {@link #saw} must be told. */
  public synchronized int messagesUntilCheck() {
    return names.isEmpty() ? Integer.MAX_VALUE : MESSAGES_BEFORE_DOUBT - messagesSeen;
  }

  public synchronized void saw(int messages, BatchDecoder decoder) {
    decoder.columnsNotInHeader().forEach(this::notInHeader);
    if (!names.isEmpty()) {
      saw(messages, decoder.seenNames());
    }
  }

  /** The names are those of the scan's that the messages have. */
  public synchronized void saw(int messages, Set<String> seen) {
    names.removeAll(seen);
    messagesSeen += messages;
    if (messagesSeen >= MESSAGES_BEFORE_DOUBT) {
      for (String name : names) {
        warnings.accept(
            "None of the first %d messages of %s has a field '%s', so it is NULL; check its spelling"
                .formatted(MESSAGES_BEFORE_DOUBT, stream, name));
      }
      names.clear();
    }
  }

  private void notInHeader(String column, String header) {
    if (columns.remove(column)) {
      warnings.accept(
          "The header of %s has no column '%s', so it is NULL; check its spelling against %s"
              .formatted(stream, column, header));
    }
  }
}
