package io.sluice.planner.analysis;

import io.sluice.core.convert.Names;
import io.sluice.planner.function.AliasOrFieldOperator;
import io.sluice.planner.function.OverMarker;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.limit.PlanningLimit;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Lets a clause of a SELECT name the aliases of its select list, where no column has the name. */
final class SelectAliases {
  static final SelectAliases NONE = new SelectAliases(new FromScope(), Place.CONDITION);

  private static final Set<SqlKind> NULL_TESTS = EnumSet.of(SqlKind.IS_NULL, SqlKind.IS_NOT_NULL);

  /** Where the name stands. */
  enum Place {
    /** In WHERE, or in an aggregate's argument. */
    CONDITION,
    /** In a column that may read any field. */
    COLUMN,
    /** In a column that must follow from the keys, so that no field can be meant. */
    GROUPED,
    /** In GROUP BY. */
    KEY
  }

  /**
   * One item of the select list.
   *
   * @param meaning rewrites its expression anew, since no call may stand twice in the tree
   */
  private record Alias(
      int number,
      Supplier<SqlNode> meaning,
      long terms,
      boolean isLiteral,
      @Nullable String renamed,
      boolean aggregates,
      boolean hasOver) {}

  private final FromScope scope;
  private final Map<String, Alias> aliases = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private Place place;
  private long writtenOut;

  /** An item sees only those before it, also when it is written out later. */
  private int visible = Integer.MAX_VALUE;

  SelectAliases(FromScope scope, Place place) {
    this.scope = scope;
    this.place = place;
  }

  void add(SqlCall written, SqlNode rewritten, ExpressionRewriter expressions) {
    String name = SqlNodes.name(written);
    SqlNode value = written.operand(0);
    if (SqlNodes.contains(
        value, part -> part instanceof SqlIdentifier read && isColumn(read, name))) {
      // What it reads is a column or a field, and that has the name.
      return;
    }
    scope.noteAlias(name);
    int number = aliases.size();
    Place own = place;
    Supplier<SqlNode> meaning =
        () -> {
          int outer = visible;
          visible = number;
          SqlNode copy = in(own, () -> expressions.rewrite(value));
          visible = outer;
          return copy;
        };
    aliases.putIfAbsent(
        name,
        new Alias(
            number,
            meaning,
            QuerySize.textOf(rewritten),
            SqlUtil.stripAs(rewritten) instanceof SqlLiteral,
            value instanceof SqlIdentifier ? SqlNodes.name(value) : null,
            UngroupedColumns.containsAggregate(rewritten),
            SqlNodes.contains(
                rewritten,
                part ->
                    part instanceof SqlCall call
                        && call.getOperator() instanceof OverMarker over
                        && !over.isBeforeWhere())));
  }

  /**
   * Whether the item gives a new name to a schemaless field whose own an earlier item has taken, as
   * in {@code a AS b, b AS a} or {@code rowtime AS ts, ts AS sent}.
   */
  boolean renamesField(SqlNode item) {
    return scope.hasSchemaless()
        && item.getKind() == SqlKind.AS
        && SqlUtil.stripAs(item) instanceof SqlIdentifier name
        && named(name)
            .map(Alias::renamed)
            .filter(
                old -> old.equalsIgnoreCase(SqlNodes.name(item)) || old.equalsIgnoreCase("rowtime"))
            .isPresent();
  }

  /**
   * Leaves to schemaless fields the names of a test that would else be the same for all events, as
   * in {@code SELECT TRUE AS alarm ... WHERE alarm}.
   */
  void dropTestedConstants(@Nullable SqlNode condition) {
    if (condition == null || aliases.isEmpty() || !scope.hasSchemaless()) {
      return;
    }
    if (condition.isA(EnumSet.of(SqlKind.AND, SqlKind.OR, SqlKind.NOT))) {
      ((SqlCall) condition).getOperandList().forEach(this::dropTestedConstants);
    } else if (!SqlNodes.contains(
        condition,
        part ->
            part instanceof SqlIdentifier name && named(name).filter(Alias::isLiteral).isEmpty())) {
      aliases
          .keySet()
          .removeIf(
              alias ->
                  SqlNodes.contains(
                      condition,
                      part -> part instanceof SqlIdentifier name && isColumn(name, alias)));
    }
  }

  private Optional<Alias> named(SqlIdentifier name) {
    return name.isSimple() ? Optional.ofNullable(aliases.get(name.getSimple())) : Optional.empty();
  }

  private boolean isColumn(SqlIdentifier read, String name) {
    boolean qualified = read.names.size() > 1 && scope.item(read.names.get(0)).isPresent();
    return read.names.get(qualified ? 1 : 0).equalsIgnoreCase(name);
  }

  <T> T in(Place inner, Supplier<T> rewriting) {
    if (aliases.isEmpty()) {
      return rewriting.get();
    }
    Place outer = place;
    place = inner;
    T rewritten = rewriting.get();
    place = outer;
    return rewritten;
  }

  /** What the name stands for, if it begins with an alias. */
  Optional<SqlNode> expand(SqlIdentifier name) {
    String first = name.names.get(0);
    Alias alias = aliases.get(first);
    if (alias == null
        || alias.number >= visible
        || name.isStar()
        || scope.has(first)
        || (!name.isSimple() && scope.item(first).isPresent())) {
      return Optional.empty();
    }
    if ((alias.aggregates || alias.hasOver) && place == Place.CONDITION && scope.hasSchemaless()) {
      return Optional.empty();
    }
    if (place == Place.KEY && alias.isLiteral) {
      // A number here would be taken for a position.
      return Optional.empty();
    }
    SqlParserPos position = name.getParserPosition();
    if (visible == Integer.MAX_VALUE) {
      // Aliases of aliases can double the size at each step.
      writtenOut += alias.terms;
      PlanningLimit.ALIAS_TERMS.check(writtenOut);
      Planning.count(alias.terms);
    }
    SqlNode value = alias.meaning.get();
    boolean noField = alias.aggregates || place == Place.GROUPED || place == Place.KEY;
    return Optional.of(
        FromScope.readFields(noField ? value : fieldOr(scope, first, value, position), name, 1));
  }

  /**
   * The field of that name in the schemaless events that have the key, and else the other meaning.
   */
  static SqlNode fieldOr(FromScope scope, String name, SqlNode otherwise, SqlParserPos position) {
    // A literal's scale is an accident of its digits.
    SqlOperator operator =
        otherwise instanceof SqlNumericLiteral
            ? AliasOrFieldOperator.NUMBER
            : AliasOrFieldOperator.TYPED;
    return scope
        .field(Names.ifSent(name), position)
        .<SqlNode>map(
            field ->
                operator.createCall(
                    position, field, otherwise, SqlLiteral.createCharString(name, position)))
        .orElse(otherwise);
  }

  /** Frees the fields that a call only tests from the types of the aliases with their names. */
  static SqlCall withFieldsAsSent(SqlCall test) {
    boolean nullTest = test.isA(NULL_TESTS);
    if (nullTest || test.isA(SqlKind.COMPARISON) || test.getKind() == SqlKind.BETWEEN) {
      for (SqlNode operand : test.getOperandList()) {
        if (operand instanceof SqlBasicCall name
            && name.getOperator() instanceof AliasOrFieldOperator) {
          name.setOperator(nullTest ? AliasOrFieldOperator.UNTYPED : AliasOrFieldOperator.NUMBER);
        }
      }
    }
    return test;
  }
}
