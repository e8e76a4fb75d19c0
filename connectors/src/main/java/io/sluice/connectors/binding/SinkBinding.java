package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.IntentLog;
import io.sluice.connectors.spi.Sink;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A checked {@code CREATE SINK}, from which writers are opened. */
public final class SinkBinding extends Binding {
  private record Rows(
      List<Field> columns,
      List<Integer> keyColumns,
      Optional<Encoder> format,
      Optional<IntentLog> intents)
      implements SinkRows {
    @Override
    public Encoder encoder() {
      return format.orElseThrow();
    }
  }

  private final Sink sink;
  private final String identity;
  private final List<String> keyNames;
  private final Function<List<Field>, Optional<Encoder>> encoders;

  SinkBinding(
      Origin origin,
      Sink sink,
      String identity,
      List<String> keyNames,
      Function<List<Field>, Optional<Encoder>> encoders) {
    super(origin);
    this.sink = sink;
    this.identity = identity;
    this.keyNames = keyNames;
    this.encoders = encoders;
  }

  /** Whether the sink upserts and deletes, and so takes removals. */
  public boolean isKeyed() {
    return !keyNames.isEmpty();
  }

  /**
   * Equal for definitions that differ only in secrets, so that one can finish the other's intent.
   */
  public String identity() {
    return identity;
  }

  /** Present if it writes nothing outside. */
  public Optional<ReplacedSink> replacement() {
    return sink instanceof ReplacedSink replaced ? Optional.of(replaced) : Optional.empty();
  }

  public boolean sendsErrors() {
    return options().get(SinkType.SEND_ERROR);
  }

  /**
   * Checks the columns of a query. Opens nothing.
   *
   * @throws SluiceException if the sink cannot hold them
   */
  public void check(List<Field> columns) {
    checked(columns, Optional.empty());
  }

  /** The indexes of the columns that {@code KEY} names. */
  public List<Integer> keyColumns(List<Field> columns) {
    return checked(columns, Optional.empty()).keyColumns();
  }

  /** Opens a writer without waiting for the outside: only a write shows whether it is there. */
  public SinkWriter open(List<Field> columns) {
    return open(columns, Optional.empty());
  }

  /** As {@link #open(List)}, for a writer that may be exact through a crash. */
  public SinkWriter open(List<Field> columns, Optional<IntentLog> intents) {
    SinkRows rows = checked(columns, intents);
    return isKeyed() ? new LastChanges(rows, sink.open(rows)) : sink.open(rows);
  }

  /** As {@link Sink#repair}. */
  public boolean repair(byte[] intent, IntentLog intents) throws InterruptedException {
    return sink.repair(intent, intents);
  }

  private SinkRows checked(List<Field> columns, Optional<IntentLog> intents) {
    List<String> names = columns.stream().map(column -> Names.fold(column.name())).toList();
    for (int column = 0; column < names.size(); column++) {
      if (names.indexOf(names.get(column)) < column) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The query has two columns named %s, and a sink goes by names; rename one with AS"
                .formatted(columns.get(column).name()));
      }
    }
    List<Integer> keyColumns = new ArrayList<>();
    for (String name : keyNames) {
      if (!names.contains(Names.fold(name))) {
        throw options()
            .refuse(
                SinkType.KEY,
                "the query has no column %s; it has %s"
                    .formatted(
                        name, columns.stream().map(Field::name).collect(Collectors.joining(", "))));
      }
      keyColumns.add(names.indexOf(Names.fold(name)));
    }
    SinkRows rows =
        new Rows(
            List.copyOf(columns),
            List.copyOf(keyColumns),
            encoders.apply(List.copyOf(columns)),
            intents);
    sink.check(rows);
    return rows;
  }
}
