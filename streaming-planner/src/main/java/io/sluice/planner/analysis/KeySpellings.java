package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.planner.function.AggregateOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Spells a schemaless field as the keys of its SELECT do, where SQL lets only those stand. So
 * {@code SELECT Device ... GROUP BY device} names one field, though elsewhere each spelling is its
 * own.
 */
final class KeySpellings extends SqlShuttle {
  private final List<SqlIdentifier> keys = new ArrayList<>();

  /** The names in these expressions are the keys. */
  KeySpellings(List<SqlNode> expressions) {
    for (SqlNode expression : expressions) {
      expression.accept(
          new SqlBasicVisitor<@Nullable Void>() {
            @Override
            public @Nullable Void visit(SqlIdentifier name) {
              keys.add(name);
              return null;
            }
          });
    }
  }

  SqlNode respell(SqlNode expression) {
    return requireNonNull(expression.accept(this));
  }

  /** A select item keeps its label. */
  SqlNode respellItem(SqlNode item) {
    SqlNode value = SqlUtil.stripAs(item);
    SqlNode respelled = respell(value);
    return item.getKind() == SqlKind.AS
            || (item instanceof SqlIdentifier && !respelled.equals(value))
        ? SqlNodes.alias(respelled, SqlNodes.name(item))
        : respelled;
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    String label = Util.last(name.names);
    List<SqlIdentifier> alike =
        keys.stream()
            .filter(
                key ->
                    StreamTable.nameOf(Util.last(key.names))
                        .equalsIgnoreCase(StreamTable.nameOf(label)))
            .filter(
                key ->
                    key.isSimple()
                        || name.isSimple()
                        || key.names.get(0).equalsIgnoreCase(name.names.get(0)))
            .toList();
    if (alike.isEmpty()
        || alike.stream().anyMatch(key -> Util.last(key.names).equalsIgnoreCase(label))
        || (isQuoted(name) && isQuoted(alike.get(0)))) {
      return name;
    }
    return name.setName(name.names.size() - 1, Util.last(alike.get(0).names));
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    return call.getOperator() instanceof AggregateOperator || call.getKind() == SqlKind.FILTER
        ? call
        : super.visit(call);
  }

  private static boolean isQuoted(SqlIdentifier name) {
    return name.isComponentQuoted(name.names.size() - 1);
  }
}
