package io.sluice.planner.parser;

import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Writes a CREATE as SQL that parses back to it. */
public final class StatementText {
  private StatementText() {}

  /** With any secrets that it holds. */
  public static String of(Statement.Create statement) {
    return statement instanceof Statement.Unparsed unparsed
        ? unparsed.text()
        : write(statement, value -> value);
  }

  /** With every key's value masked. */
  public static String withoutValues(Statement.Create statement) {
    if (statement instanceof Statement.Unparsed unparsed) {
      // Its values cannot be told from the rest, so all from the first of them on is masked.
      return unparsed.text().replaceFirst("(?s)'.*", "'******' ...");
    }
    return write(statement, value -> "******");
  }

  private static String write(Statement.Create statement, UnaryOperator<String> values) {
    String name = SqlNames.quote(statement.name());
    if (statement instanceof Statement.CreateStream stream) {
      return "CREATE STREAM %s (%s)%s"
          .formatted(
              name,
              SqlNames.columns(stream.columns(), stream.computed()),
              with(stream.options(), values));
    }
    if (statement instanceof Statement.CreateDerivedStream derived) {
      return "CREATE STREAM %s%s AS %s"
          .formatted(name, with(derived.options(), value -> value), derived.query().text());
    }
    if (statement instanceof Statement.CreateTable table) {
      return "CREATE TABLE %s (%s)%s"
          .formatted(name, SqlNames.columns(table.columns()), with(table.options(), values));
    }
    if (statement instanceof Statement.CreateStoredTable table) {
      return "CREATE TABLE "
          + name
          + elements(table.schema())
          + (table.query() == null ? "" : " AS " + table.query().text());
    }
    if (statement instanceof Statement.CreateSubscription subscription) {
      return "CREATE SUBSCRIPTION %s%s AS %s"
          .formatted(
              name, with(subscription.options(), value -> value), subscription.query().text());
    }
    if (statement instanceof Statement.CreateView view) {
      return "CREATE MATERIALIZED VIEW %s%s AS %s"
          .formatted(name, with(view.options(), value -> value), view.query().text());
    }
    if (statement instanceof Statement.CreatePlainView view) {
      return "CREATE VIEW %s%s AS %s".formatted(name, columns(view.columns()), view.query().text());
    }
    if (statement instanceof Statement.CreateSink sink) {
      return "CREATE SINK " + name + with(sink.options(), values);
    }
    if (statement instanceof Statement.CreateQuery query) {

      return "CREATE QUERY %s%s AS INSERT INTO %s%s %s"
          .formatted(
              name,
              with(query.options(), value -> value),
              SqlNames.quote(query.target()),
              columns(query.columns()),
              query.query().text());
    }
    if (statement instanceof Statement.CreateConnection connection) {
      return "CREATE CONNECTION " + name + with(connection.options(), values);
    }
    Statement.CreateSchema schema = (Statement.CreateSchema) statement;
    return "CREATE %s SCHEMA %s AS %s".formatted(schema.language(), name, literal(schema.text()));
  }

  /** The names in parentheses after a space; nothing for none. */
  public static String columns(List<String> names) {
    return names.isEmpty()
        ? ""
        : names.stream().map(SqlNames::quote).collect(Collectors.joining(", ", " (", ")"));
  }

  private static String elements(TableSchema schema) {
    StringJoiner elements = new StringJoiner(", ", " (", ")").setEmptyValue("");
    for (TableSchema.Column column : schema.columns()) {
      elements.add(
          SqlNames.columns(List.of(column.field()))
              + (column.notNull() ? " NOT NULL" : "")
              + (column.defaultSql() == null ? "" : " DEFAULT " + column.defaultSql()));
    }
    if (!schema.key().isEmpty()) {
      elements.add(
          schema.key().stream()
              .map(SqlNames::field)
              .collect(Collectors.joining(", ", "PRIMARY KEY (", ")")));
    }
    return elements.toString();
  }

  private static String with(
      List<Map.Entry<String, String>> options, UnaryOperator<String> values) {
    return options.isEmpty()
        ? ""
        : options.stream()
            .map(
                option ->
                    SqlNames.field(option.getKey())
                        + "="
                        + literal(values.apply(option.getValue())))
            .collect(Collectors.joining(", ", " WITH (", ")"));
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
