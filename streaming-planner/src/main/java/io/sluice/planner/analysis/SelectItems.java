package io.sluice.planner.analysis;

import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.Functions;
import io.sluice.planner.function.ObjectFunction;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.limit.PlanningLimit;
import io.sluice.planner.statement.EditedStar;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/**
 * Writes out the items of a select list that stand for several columns: a star with EXCEPT or
 * REPLACE, and {@code changed_cols}. What it gives is not yet rewritten.
 */
final class SelectItems {
  private SelectItems() {}

  static List<SqlNode> expand(List<SqlNode> written, FromScope scope, Functions functions) {
    List<SqlNode> items = new ArrayList<>();
    for (SqlNode item : written) {
      SqlNode value = SqlUtil.stripAs(item);
      SqlNode function = value.getKind() == SqlKind.OVER ? ((SqlCall) value).operand(0) : value;
      if (item instanceof SqlCall star && star.getOperator().equals(EditedStar.OPERATOR)) {
        add(edited(star, scope), items);
      } else if (function instanceof SqlCall call
          && SqlNodes.functionName(call).equals("CHANGED_COLS")
          && !functions.isPlugin("CHANGED_COLS")) {
        add(changed(call, (SqlCall) value, scope), items);
      } else {
        items.add(item);
      }
    }
    return items;
  }

  /** The arguments, with the columns of each star in its place. */
  static List<SqlNode> withoutStars(List<SqlNode> arguments, FromScope scope) {
    List<SqlNode> values = new ArrayList<>();
    for (SqlNode argument : arguments) {
      if (argument instanceof SqlIdentifier name && name.isStar()) {
        add(columns(name, scope), values);
      } else if (argument instanceof SqlIdentifier name
          && name.names.equals(List.of("*"))
          && !name.isComponentQuoted(0)) {
        add(columns(SqlIdentifier.star(name.getParserPosition()), scope), values);
      } else {
        values.add(argument);
      }
    }
    return values;
  }

  /** {@link QuerySize} took them for one. */
  private static void add(List<SqlNode> made, List<SqlNode> items) {
    items.addAll(made);
    PlanningLimit.COLUMNS.check(items.size());
    Planning.count(made.stream().mapToLong(QuerySize::textOf).sum());
  }

  private static List<SqlNode> columns(SqlIdentifier star, FromScope scope) {
    List<FromScope.Item> starred = scope.starred(star);
    if (starred.isEmpty() || starred.stream().anyMatch(item -> item.names().isEmpty())) {
      throw SqlNodes.invalid(star, "this * stands for nothing in FROM whose columns have names");
    }
    return scope.expand(star);
  }

  private static List<SqlNode> edited(SqlCall star, FromScope scope) {
    List<SqlNode> columns = columns(star.operand(0), scope);
    List<SqlNode> replaced = star.<SqlNodeList>operand(2);
    List<SqlNode> dropped = star.<SqlNodeList>operand(1);
    Set<String> set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (SqlNode value : replaced) {
      if (!set.add(SqlNodes.name(value))) {
        throw SqlNodes.invalid(value, "REPLACE names '%s' twice".formatted(SqlNodes.name(value)));
      }
    }
    List<SqlNode> droppedFields = fields(dropped, columns, scope);
    List<SqlNode> replacedFields = fields(replaced, columns, scope);
    List<SqlNode> items = new ArrayList<>();
    for (SqlNode column : columns) {
      Planning.check();
      Optional<SqlNode> value = replaced.stream().filter(one -> names(one, column)).findFirst();
      if (value.isPresent()) {
        items.add(SqlNodes.alias(SqlUtil.stripAs(value.get()), SqlNodes.name(column)));
      } else if (dropped.stream().noneMatch(name -> names(name, column))) {
        items.add(
            isDocument(column, scope) ? document(column, droppedFields, replacedFields) : column);
      }
    }
    if (items.isEmpty()) {
      throw SqlNodes.invalid(star, "EXCEPT leaves no column of *");
    }
    return items;
  }

  /** Those of the names or aliased values that are no column, and so a field of a document. */
  private static List<SqlNode> fields(List<SqlNode> edits, List<SqlNode> columns, FromScope scope) {
    List<SqlNode> fields = new ArrayList<>();
    for (SqlNode edit : edits) {
      Planning.check();
      if (columns.stream().noneMatch(column -> names(edit, column))) {
        if (columns.stream()
            .noneMatch(column -> isDocument(column, scope) && covers(edit, column))) {
          throw SqlNodes.invalid(
              edit,
              "* has no column '%s'"
                  .formatted(
                      edit instanceof SqlIdentifier name
                          ? String.join(".", name.names)
                          : SqlNodes.name(edit)));
        }
        fields.add(edit);
      }
    }
    return fields;
  }

  private static boolean names(SqlNode edit, SqlNode column) {
    return SqlNodes.name(edit).equalsIgnoreCase(SqlNodes.name(column)) && covers(edit, column);
  }

  /** Whether the name has no qualifier, or that of the column. */
  private static boolean covers(SqlNode edit, SqlNode column) {
    return !(edit instanceof SqlIdentifier name)
        || name.isSimple()
        || (name.names.size() == 2
            && column instanceof SqlIdentifier own
            && own.names.get(0).equalsIgnoreCase(name.names.get(0)));
  }

  private static boolean isDocument(SqlNode column, FromScope scope) {
    return column instanceof SqlIdentifier name
        && SqlNodes.name(name).equals(StreamSchema.DOCUMENT.name())
        && scope.item(name.names.get(0)).filter(FromScope.Item::isSchemaless).isPresent();
  }

  private static SqlNode document(SqlNode column, List<SqlNode> dropped, List<SqlNode> replaced) {
    SqlParserPos position = column.getParserPosition();
    List<SqlNode> names =
        dropped.stream().filter(name -> covers(name, column)).map(SelectItems::key).toList();
    if (names.isEmpty() && replaced.isEmpty()) {
      return column;
    }
    List<SqlNode> arguments = new ArrayList<>(List.of(column));
    arguments.add(
        names.isEmpty()
            ? SqlLiteral.createNull(position)
            : SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(position, names));
    replaced.forEach(value -> arguments.addAll(List.of(key(value), SqlUtil.stripAs(value))));
    PlanningLimit.ARGUMENTS.check(arguments.size());
    return SqlNodes.alias(
        ObjectFunction.EDITED_DOCUMENT.call(position, arguments), SqlNodes.name(column));
  }

  private static SqlNode key(SqlNode edit) {
    return SqlLiteral.createCharString(SqlNodes.name(edit), edit.getParserPosition());
  }

  /** The call is the {@code whole} item, unless OVER follows it. */
  private static List<SqlNode> changed(SqlCall call, SqlCall whole, FromScope scope) {
    if (call.operandCount() < 3 || !(call.operand(0) instanceof SqlCharStringLiteral text)) {
      throw SqlNodes.invalid(call, "write changed_cols('prefix', ignoreNull, column, ...)");
    }
    SqlParserPos position = call.getParserPosition();
    List<SqlNode> items = new ArrayList<>();
    for (SqlNode value : withoutStars(Util.skip(call.getOperandList(), 2), scope)) {
      if (SqlUtil.isNullLiteral(value, false)) {
        throw SqlNodes.invalid(value, "changed_cols takes columns, and NULL never changes");
      }
      boolean document = isDocument(value, scope);
      SqlNode change =
          document
              ? AnalyticRewriter.CHANGED_FIELDS.createCall(position, call.operand(1), value, text)
              : AnalyticRewriter.CHANGED_RESULT.createCall(position, call.operand(1), value);
      items.add(
          SqlNodes.alias(
              whole.equals(call)
                  ? change
                  : whole.getOperator().createCall(position, change, whole.operand(1)),
              (document ? "" : text.getValueAs(String.class)) + label(value)));
    }
    return items;
  }

  /** As in eKuiper, a call has the name of its function. */
  private static String label(SqlNode value) {
    return value instanceof SqlCall call && call.getOperator() instanceof SqlFunction
        ? SqlNodes.functionName(call).toLowerCase(Locale.ROOT)
        : value instanceof SqlIdentifier ? SqlNodes.name(value) : "expression";
  }
}
