package io.sluice.planner.statement;

import com.google.common.collect.Iterables;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.catalog.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Gathers the columns and constraints of a CREATE TABLE or an ALTER TABLE while it is parsed. */
public final class TableElements {
  public static final String NO_IDENTITY =
      "there are no identity columns; give each row its key, or write DEFAULT UUID()";

  /** What to say to each word that begins a constraint which is not kept. */
  private static final Map<String, String> NOT_KEPT =
      Map.ofEntries(
          Map.entry("UNIQUE", "UNIQUE is not supported; only the PRIMARY KEY is kept unique"),
          Map.entry("CHECK", "CHECK is not supported; a column can be NOT NULL"),
          Map.entry("REFERENCES", "REFERENCES is not supported: there are no foreign keys"),
          Map.entry("FOREIGN", "FOREIGN KEY is not supported: there are no foreign keys"),
          Map.entry("GENERATED", "GENERATED is not supported: " + NO_IDENTITY),
          Map.entry("IDENTITY", "IDENTITY is not supported: " + NO_IDENTITY),
          Map.entry("AUTO_INCREMENT", "AUTO_INCREMENT is not supported: " + NO_IDENTITY),
          Map.entry("AUTOINCREMENT", "AUTOINCREMENT is not supported: " + NO_IDENTITY),
          Map.entry("COLLATE", "COLLATE is not supported; text has one order"),
          Map.entry("ON", "ON UPDATE is not supported; set the column in each UPDATE"));

  private static final Set<String> KEPT = Set.of("CONSTRAINT", "NOT", "NULL", "PRIMARY", "DEFAULT");

  private final SqlParserPos table;
  private final List<Field> fields = new ArrayList<>();

  /** By column, as far as it is written. */
  private final Map<Integer, Boolean> nullable = new HashMap<>();

  private final Map<Integer, String> defaults = new HashMap<>();
  private List<String> key = List.of();
  private SqlParserPos keyPosition = SqlParserPos.ZERO;
  private @Nullable SqlParserPos firstConstraint;

  public TableElements(SqlParserPos table) {
    this.table = table;
  }

  /** Whether the word, after a column's type, begins a constraint. */
  public static boolean beginsConstraint(String word) {
    String upper = word.toUpperCase(Locale.ROOT);
    return KEPT.contains(upper) || NOT_KEPT.containsKey(upper);
  }

  public static SluiceException notKept(String word, SqlParserPos position) {
    String reason = NOT_KEPT.get(word.toUpperCase(Locale.ROOT));
    return reason == null
        ? SqlText.syntaxError(position, "expected NOT NULL, NULL, DEFAULT or PRIMARY KEY")
        : SqlText.unsupported(position, reason);
  }

  /** The parser adds each column here. A column's constraints follow it. */
  public List<Field> fields() {
    return fields;
  }

  public void nullable(boolean allowed, SqlParserPos position) {
    note(position);
    if (nullable.computeIfAbsent(fields.size() - 1, column -> allowed) != allowed) {
      throw refuse(position, "write either NULL or NOT NULL, not both");
    }
  }

  public void defaultValue(String sql, SqlParserPos position) {
    note(position);
    if (defaults.put(fields.size() - 1, sql) != null) {
      throw refuse(position, "a column has only one DEFAULT");
    }
  }

  public void keyOfColumn(SqlParserPos position) {
    key(List.of(fields.get(fields.size() - 1).name()), position);
  }

  public void key(List<String> names, SqlParserPos position) {
    note(position);
    if (!key.isEmpty()) {
      throw refuse(
          position, "a table has one PRIMARY KEY; for several columns write PRIMARY KEY (a, b)");
    }
    key = List.copyOf(names);
    keyPosition = position;
  }

  /** A table that a query fills may leave its columns to that query. */
  public TableSchema schema(boolean hasQuery) {
    if (fields.isEmpty() && !hasQuery) {
      throw refuse(table, "a table needs at least one column");
    }
    if (fields.isEmpty()) {
      return new TableSchema(List.of(), key);
    }
    TableSchema schema = keyed(columns(), key, keyPosition);
    for (int column : schema.keyColumns()) {
      if (nullable.getOrDefault(column, false)) {
        throw refuse(
            keyPosition,
            fields.get(column).name() + " is in the PRIMARY KEY, so it cannot be NULL");
      }
    }
    return schema;
  }

  /** The schema of a CREATE TABLE ... AS, given the columns of its query. */
  public static TableSchema filledBy(
      TableSchema declared, QuerySyntax query, List<Field> selected) {
    SqlParserPos position = query.tree().getParserPosition();
    if (query.continuous()) {
      throw refuse(
          position, "a continuous query never ends; CREATE MATERIALIZED VIEW keeps its result");
    }
    if (!declared.columns().isEmpty()) {
      if (declared.columns().size() != selected.size()) {
        throw refuse(
            position,
            "this query gives %d columns, but the table has %d"
                .formatted(selected.size(), declared.columns().size()));
      }
      return declared;
    }
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Field field : selected) {
      if (!names.add(field.name())) {
        throw refuse(position, "two columns are called '" + field.name() + "'; name one with AS");
      }
      if (hasAny(field.type())) {
        throw refuse(position, "the column '" + field.name() + "' has no fixed type; add a CAST");
      }
    }
    return keyed(
        selected.stream().map(field -> new TableSchema.Column(field, false, null)).toList(),
        declared.key(),
        SqlParserPos.ZERO);
  }

  private static boolean hasAny(DataType type) {
    return type.kind() == TypeKind.ANY
        || type.fields().stream().anyMatch(member -> hasAny(member.type()));
  }

  /** Spells the key as its columns are spelt, and makes those NOT NULL. */
  private static TableSchema keyed(
      List<TableSchema.Column> columns, List<String> key, SqlParserPos position) {
    List<TableSchema.Column> all = new ArrayList<>(columns);
    List<String> spelt = new ArrayList<>();
    for (String name : key) {
      int index = Iterables.indexOf(all, column -> column.field().name().equalsIgnoreCase(name));
      if (index < 0) {
        throw refuse(position, "the PRIMARY KEY names '" + name + "', which is no column");
      }
      TableSchema.Column column = all.get(index);
      if (spelt.contains(column.field().name())) {
        throw refuse(position, "the PRIMARY KEY names '" + name + "' twice");
      }
      spelt.add(column.field().name());
      all.set(index, new TableSchema.Column(column.field(), true, column.defaultSql()));
    }
    return new TableSchema(List.copyOf(all), List.copyOf(spelt));
  }

  public List<TableSchema.Column> addedColumns() {
    if (!key.isEmpty()) {
      throw SqlText.unsupported(
          keyPosition,
          "a PRIMARY KEY cannot be added; use CREATE TABLE name (PRIMARY KEY (...)) AS SELECT ...");
    }
    return columns();
  }

  public List<Field> lookupColumns() {
    if (firstConstraint != null) {
      throw refuse(
          firstConstraint,
          "a column of a lookup table has only a name and a type, with no constraint; leave out"
              + " WITH for a table that Sluice keeps");
    }
    return fields;
  }

  private List<TableSchema.Column> columns() {
    return IntStream.range(0, fields.size())
        .mapToObj(
            column ->
                new TableSchema.Column(
                    fields.get(column), !nullable.getOrDefault(column, true), defaults.get(column)))
        .toList();
  }

  private void note(SqlParserPos constraint) {
    if (firstConstraint == null) {
      firstConstraint = constraint;
    }
  }

  private static SluiceException refuse(SqlParserPos position, String problem) {
    return SqlText.error(ErrorCode.INVALID_DEFINITION, position, problem);
  }
}
