package io.sluice.engine.catalog;

import io.sluice.connectors.spi.Option;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.statement.ComputedSyntax;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
      requireNew(added.name(), stream, entry);
      columns.add(added);
    }
    List<ComputedSyntax> computed = new ArrayList<>(stream.computed());
    for (ComputedSyntax added : alter.computed()) {
      requireNew(added.name(), stream, entry);
      computed.add(added.at(columns.size() + computed.size()));
    }
    List<Map.Entry<String, String>> options = new ArrayList<>(stream.options());
    alter
        .options()
        .forEach(
            set -> options.removeIf(old -> Option.text(set.getKey(), "").isNamed(old.getKey())));
    options.addAll(alter.options());
    return new Statement.CreateStream(
        stream.name(),
        stream.onConflict(),
        List.copyOf(columns),
        List.copyOf(computed),
        List.copyOf(options));
  }

  private static void requireNew(String name, Statement.CreateStream stream, CatalogEntry entry) {
    if (Stream.concat(
            stream.columns().stream().map(Field::name),
            stream.computed().stream().map(ComputedSyntax::name))
        .anyMatch(name::equalsIgnoreCase)) {
      throw new SluiceException(
          ErrorCode.OBJECT_EXISTS,
          "The column '" + name + "' exists already in the " + entry.name());
    }
  }
}
