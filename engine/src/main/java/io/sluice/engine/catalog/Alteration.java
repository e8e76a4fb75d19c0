package io.sluice.engine.catalog;

import io.sluice.connectors.spi.Option;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.ComputedSyntax;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Turns an ALTER into the CREATE that would have made the object so. */
public final class Alteration {
  private Alteration() {}

  static Statement.Create apply(Statement.Alter alter, CatalogEntry entry) {
    if (alter.kind() == ObjectKind.VIEW && entry.statement() instanceof Statement.CreateView view) {
      return new Statement.CreateView(
          view.name(), view.onConflict(), options(view.options(), alter), view.query());
    }
    if (alter.kind() == ObjectKind.SUBSCRIPTION
        && entry.statement() instanceof Statement.CreateSubscription was) {
      return new Statement.CreateSubscription(
          was.name(), was.onConflict(), options(was.options(), alter), was.query());
    }
    if (!(entry.statement() instanceof Statement.CreateStream stream)) {
      entry.working();
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "ALTER STREAM changes a stream with a source of its own; change the "
              + entry.name()
              + " with "
              + (entry.isDurable()
                  ? "ALTER " + entry.name().kind().noun().toUpperCase(Locale.ROOT) + " or "
                  : "")
              + "CREATE OR REPLACE");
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

    return new Statement.CreateStream(
        stream.name(),
        stream.onConflict(),
        List.copyOf(columns),
        List.copyOf(computed),
        options(stream.options(), alter));
  }

  public static Statement.CreateStoredTable apply(Statement.AlterTable alter, CatalogEntry entry) {
    if (!(entry.working() instanceof TableSchema table)) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "ALTER TABLE changes a table that Sluice keeps; change the "
              + entry.name()
              + " with "
              + (entry.definition() instanceof BaseStream ? "ALTER STREAM" : "CREATE OR REPLACE"));
    }
    List<TableSchema.Column> columns = new ArrayList<>(table.columns());
    for (TableSchema.Column added : alter.added()) {
      String name = added.field().name();
      if (columns.stream().noneMatch(column -> column.field().name().equalsIgnoreCase(name))) {
        columns.add(added);
      } else if (!alter.ifNotExists()) {
        throw taken(name, entry);
      }
    }
    return new Statement.CreateStoredTable(
        entry.name().name(),
        Statement.OnConflict.REPLACE,
        new TableSchema(List.copyOf(columns), table.key()),
        null);
  }

  private static List<Map.Entry<String, String>> options(
      List<Map.Entry<String, String>> earlier, Statement.Alter alter) {
    List<Map.Entry<String, String>> options = new ArrayList<>(earlier);
    alter
        .options()
        .forEach(
            set -> options.removeIf(old -> Option.text(set.getKey(), "").isNamed(old.getKey())));
    options.addAll(alter.options());
    return List.copyOf(options);
  }

  private static void requireNew(String name, Statement.CreateStream stream, CatalogEntry entry) {
    if (Stream.concat(
            stream.columns().stream().map(Field::name),
            stream.computed().stream().map(ComputedSyntax::name))
        .anyMatch(name::equalsIgnoreCase)) {
      throw taken(name, entry);
    }
  }

  private static SluiceException taken(String column, CatalogEntry entry) {
    return new SluiceException(
        ErrorCode.OBJECT_EXISTS,
        "The column '" + column + "' exists already in the " + entry.name());
  }
}
