package io.sluice.engine.catalog;

import io.sluice.connectors.spi.Option;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns an ALTER STREAM into the CREATE that would have made the stream so. */
final class Alteration {
  private Alteration() {}

  static Statement.CreateStream apply(Statement.Alter alter, CatalogEntry entry) {
    if (!(entry.statement() instanceof Statement.CreateStream stream)) {
      entry.working();
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "ALTER STREAM changes a stream with a source of its own; change the "
              + entry.name()
              + " with CREATE OR REPLACE");
    }
    List<Field> columns = new ArrayList<>(stream.columns());
    for (Field added : alter.columns()) {
      if (columns.isEmpty()) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The "
                + entry.name()
                + " declares no columns, so none can be added: it is schemaless, or has those of"
                + " its format");
      }
      if (columns.stream().anyMatch(column -> column.name().equalsIgnoreCase(added.name()))) {
        throw new SluiceException(
            ErrorCode.OBJECT_EXISTS,
            "The column '" + added.name() + "' exists already in the " + entry.name());
      }
      columns.add(added);
    }
    List<Map.Entry<String, String>> options = new ArrayList<>(stream.options());
    alter
        .options()
        .forEach(
            set -> options.removeIf(old -> Option.text(set.getKey(), "").isNamed(old.getKey())));
    options.addAll(alter.options());
    return new Statement.CreateStream(
        stream.name(), stream.onConflict(), List.copyOf(columns), List.copyOf(options));
  }
}
