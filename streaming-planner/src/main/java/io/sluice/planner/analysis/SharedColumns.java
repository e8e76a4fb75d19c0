package io.sluice.planner.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * The columns of USING and NATURAL JOIN in one FROM, which become conditions of ON. Calcite would
 * match the hidden columns too, and loses the common ones in a chain of joins.
 */
final class SharedColumns {
  /** One column that stands for those of its name in several items. */
  private record Shared(String name, SqlNode value, List<FromScope.Item> items) {}

  /** Those of the latest join come first. */
  private final List<Shared> columns = new ArrayList<>();

  /** The columns of a NATURAL JOIN. */
  static List<SqlNode> common(
      List<FromScope.Item> left, List<FromScope.Item> right, SqlParserPos position) {
    Set<String> unmatched = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    right.forEach(item -> unmatched.addAll(item.names()));
    return left.stream()
        .flatMap(item -> item.names().stream())
        .filter(unmatched::remove)
        .<SqlNode>map(name -> new SqlIdentifier(name, position))
        .toList();
  }

  /** Notes the columns of one join, and gives its equalities. */
  List<SqlNode> join(
      List<SqlNode> names, List<FromScope.Item> left, List<FromScope.Item> right, JoinType type) {
    List<SqlNode> equalities = new ArrayList<>();
    for (SqlNode name : names) {
      SqlParserPos position = name.getParserPosition();
      Shared first = take(name, left, "left");
      Shared second = take(name, right, "right");
      SqlNode value =
          switch (type) {
            case RIGHT -> second.value;
            case FULL ->
                SqlStdOperatorTable.COALESCE.createCall(position, first.value, second.value);
            default -> first.value;
          };
      columns.add(
          equalities.size(),
          new Shared(
              first.name,
              value,
              Stream.concat(first.items.stream(), second.items.stream()).toList()));
      equalities.add(
          SqlNodes.copy(
              SqlStdOperatorTable.EQUALS.createCall(position, first.value, second.value)));
    }
    return equalities;
  }

  boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Whether the item's column is given as part of a shared one. */
  boolean covers(FromScope.Item item, String name) {
    return named(name).anyMatch(column -> column.items.contains(item));
  }

  /** What the name stands for, unless one of the items has another column of that name. */
  Optional<SqlNode> find(String name, List<FromScope.Item> items) {
    return named(name)
        .filter(
            column ->
                items.stream().allMatch(item -> column.items.contains(item) || !item.has(name)))
        .findFirst()
        .map(column -> SqlNodes.copy(column.value));
  }

  /** As a {@code *} begins. */
  List<SqlNode> all() {
    return columns.stream()
        .map(column -> SqlNodes.alias(SqlNodes.copy(column.value), column.name))
        .toList();
  }

  private Shared take(SqlNode written, List<FromScope.Item> side, String which) {
    String name = SqlNodes.name(written);
    List<Shared> found =
        new ArrayList<>(named(name).filter(column -> side.containsAll(column.items)).toList());
    boolean known = side.stream().anyMatch(item -> item.has(name));
    for (FromScope.Item item : side) {
      if (!covers(item, name) && (known ? item.has(name) : item.isSchemaless())) {
        item.use(name);
        SqlNode column =
            new SqlIdentifier(List.of(item.alias(), name), written.getParserPosition());
        found.add(new Shared(name, column, List.of(item)));
      }
    }
    if (found.size() != 1) {
      throw SqlNodes.invalid(
          written,
          "Column '%s' %s on the %s side of the join"
              .formatted(name, found.isEmpty() ? "not found" : "is ambiguous", which));
    }
    columns.remove(found.get(0));
    return found.get(0);
  }

  private Stream<Shared> named(String name) {
    return columns.stream().filter(column -> column.name.equalsIgnoreCase(name));
  }
}
