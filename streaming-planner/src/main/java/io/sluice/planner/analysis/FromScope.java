package io.sluice.planner.analysis;

import io.sluice.core.spi.ErrorCode;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** What the FROM clause of one SELECT offers to the names in its expressions. */
final class FromScope {
  /**
   * One thing in FROM.
   *
   * @param table the stream whose hidden columns it shows; null for a subquery or the like
   * @param added the names that it has beside the table's, or in its place if they are known
   */
  record Item(String alias, @Nullable StreamTable table, List<String> added) {
    boolean has(String name) {
      return added.stream().anyMatch(name::equalsIgnoreCase) || (table != null && table.has(name));
    }

    boolean isSchemaless() {
      return table != null && table.stream().isSchemaless();
    }
  }

  private final List<Item> items = new ArrayList<>();

  void add(Item item) {
    items.add(item);
  }

  List<Item> items() {
    return List.copyOf(items);
  }

  Optional<Item> item(String alias) {
    return items.stream().filter(item -> item.alias().equalsIgnoreCase(alias)).findFirst();
  }

  /** Splits {@code a.b.c} into a column, which Calcite resolves, and the fields read from it. */
  SqlNode resolve(SqlIdentifier name) {
    if (name.isStar()) {
      return name.clone(name.getParserPosition());
    }
    int first = isQualifiedBySchema(name.names) ? 1 : 0;
    List<String> names = name.names.subList(first, name.names.size());
    Optional<Item> qualifier = qualifier(names);
    int length = qualifier.isPresent() ? 2 : 1;
    String column = names.get(length - 1);
    if (qualifier.isPresent()) {
      use(qualifier.get(), column);
    } else if (items.stream().noneMatch(item -> item.has(column))) {
      items.forEach(item -> use(item, column));
    }
    SqlNode resolved = name.getComponent(first, first + length);
    for (int part = first + length; part < name.names.size(); part++) {
      resolved =
          new FieldOperator(name.names.get(part), name.getComponentParserPosition(part))
              .createCall(name.getParserPosition(), resolved);
    }
    return resolved;
  }

  /** The hidden column that {@code meta(key)} or {@code meta(alias.key)} reads. */
  SqlNode metadata(SqlCall call) {
    SqlParserPos position = call.getParserPosition();
    if (call.operandCount() != 1 || !(call.operand(0) instanceof SqlIdentifier key)) {
      throw SqlText.error(
          ErrorCode.INVALID_QUERY, position, "meta takes one name, as in meta(topic)");
    }
    String label = "meta(" + Util.last(key.names) + ")";
    List<String> offered = new ArrayList<>();
    for (Item item : items) {
      if (item.table() != null
          && (key.isSimple() || item.alias().equalsIgnoreCase(key.names.get(0)))) {
        if (item.has(label)) {
          return new SqlIdentifier(List.of(item.alias(), label), position);
        }
        item.table().stream().metadata().forEach(field -> offered.add(field.name()));
      }
    }
    throw SqlText.error(
        ErrorCode.INVALID_QUERY,
        position,
        "there is no "
            + label
            + " here; "
            + (offered.isEmpty()
                ? "only a stream that FROM names directly, and whose source has metadata, offers"
                    + " any"
                : "the source offers " + String.join(", ", offered)));
  }

  /** The first name is an alias, unless only a STRUCT column of that name would make sense. */
  private Optional<Item> qualifier(List<String> names) {
    return item(names.get(0))
        .filter(item -> names.size() > 1)
        .filter(item -> item.isSchemaless() || item.has(names.get(1)) || !item.has(names.get(0)));
  }

  private boolean isQualifiedBySchema(List<String> names) {
    return names.size() > 2
        && item(names.get(0)).isEmpty()
        && item(names.get(1))
            .map(Item::table)
            .filter(table -> table.stream().schema().equalsIgnoreCase(names.get(0)))
            .isPresent();
  }

  private static void use(Item item, String name) {
    if (item.table() != null && !item.has(name)) {
      item.table().use(name);
    }
  }
}
