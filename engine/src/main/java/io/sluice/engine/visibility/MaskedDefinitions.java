package io.sluice.engine.visibility;

import io.sluice.connectors.binding.Binding;
import io.sluice.connectors.binding.ConnectionDefinition;
import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.spi.Options;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.planner.parser.StatementText;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes a definition for a user who is not an admin. */
final class MaskedDefinitions {

  private MaskedDefinitions() {}

  static String of(CatalogEntry entry) {
    Statement.Create statement = entry.statement();
    if (statement instanceof Statement.CreateQuery query) {
      // Its rows go outside, and its text may hold the key that they go with.
      String text = StatementText.of(query);
      return text.substring(0, text.length() - query.query().text().length()) + Addresses.MASK;
    }
    // A broken definition has no declared keys that could say what may be shown.
    return optionsOf(entry.definition())
        .flatMap(options -> withOptions(statement, options.shownToReaders()))
        .map(StatementText::of)
        .orElseGet(() -> StatementText.withoutValues(statement));
  }

  private static Optional<Options> optionsOf(Object definition) {
    if (definition instanceof BaseStream stream) {
      return Optional.of(stream.binding().options());
    }
    if (definition instanceof ConnectionDefinition connection) {
      return Optional.of(connection.options());
    }
    return definition instanceof Binding binding
        ? Optional.of(binding.options())
        : Optional.empty();
  }

  private static Optional<Statement.Create> withOptions(
      Statement.Create statement, List<Map.Entry<String, String>> options) {
    String name = statement.name();
    Statement.OnConflict onConflict = statement.onConflict();
    if (statement instanceof Statement.CreateStream stream) {
      return Optional.of(
          new Statement.CreateStream(
              name, onConflict, stream.columns(), stream.computed(), options));
    }
    if (statement instanceof Statement.CreateTable table) {
      return Optional.of(new Statement.CreateTable(name, onConflict, table.columns(), options));
    }
    if (statement instanceof Statement.CreateSink) {
      return Optional.of(new Statement.CreateSink(name, onConflict, options));
    }
    return statement instanceof Statement.CreateConnection
        ? Optional.of(new Statement.CreateConnection(name, onConflict, options))
        : Optional.empty();
  }
}
