package io.sluice.engine.catalog;

import com.google.common.collect.Maps;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.catalog.StreamCatalog;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The columns that the streams of a view or a standing query had when it was made. It keeps to
 * them, so that a column added later changes neither its {@code *} nor its saved state.
 *
 * @param read all that it reads, directly or not
 * @param staleClock whether it reads NOW() once for each row, as the first release did. Its saved
 *     state has not the rows that would be needed to keep that true.
 */
public record Pins(Map<String, List<String>> columns, Set<ObjectName> read, boolean staleClock) {
  static final Pins NONE = new Pins(Map.of(), false);

  /** Stands for the stream that a standing query writes to. No object can have this name. */
  private static final String TARGET = "";

  Pins(Map<String, List<String>> columns, boolean staleClock) {
    this(
        columns,
        columns.keySet().stream()
            .filter(name -> !name.equals(TARGET))
            .map(ObjectName::stream)
            .collect(Collectors.toUnmodifiableSet()),
        staleClock);
  }

  static Pins of(List<StreamSchema> read, List<Field> written) {
    Map<String, List<String>> columns = new TreeMap<>();
    read.forEach(
        stream ->
            columns.put(
                stream.name(),
                Stream.concat(
                        stream.columns().stream(),
                        stream.computed().stream().map(ComputedColumn::field))
                    .map(Field::name)
                    .toList()));
    columns.put(TARGET, written.stream().map(Field::name).toList());
    return new Pins(columns, false);
  }

  Pins withStaleClock() {
    return new Pins(columns, true);
  }

  /**
   * Whether a job on a cluster takes its sink's key as unique, as the first release's state does.
   */
  boolean trustsKey() {
    return staleClock;
  }

  Pins withoutTarget() {
    return new Pins(Maps.filterKeys(columns, name -> !name.equals(TARGET)), staleClock);
  }

  /** The columns of a memory stream that it writes, in the order of its own. */
  public List<String> written() {
    return columns.getOrDefault(TARGET, List.of());
  }

  StreamCatalog over(StreamCatalog catalog) {
    return name -> {
      StreamSchema stream = catalog.require(name);
      List<String> pinned = columns.get(stream.displayName());
      if (pinned != null && stream.storedTable().isPresent()) {
        TableSchema table = stream.storedTable().get();
        return StreamSchema.storedTable(
            stream.name(),
            new TableSchema(
                table.columns().stream()
                    .filter(column -> pinned.contains(column.field().name()))
                    .toList(),
                table.key()));
      }
      return pinned == null || stream.kind() != StreamSchema.Kind.STREAM
          ? stream
          : stream
              .withColumns(
                  stream.columns().stream()
                      .filter(column -> pinned.contains(column.name()))
                      .toList())
              .withComputed(
                  stream.computed().stream()
                      .filter(column -> pinned.contains(column.field().name()))
                      .toList());
    };
  }
}
