package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.OuterReference;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.Statement;
import io.sluice.planner.types.DeclaredTypeSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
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

    /** As {@link #has}, but for the fields that only a query has named. */
    boolean declares(String name) {
      return added.stream().anyMatch(name::equalsIgnoreCase)
          || (table != null && table.isKnownToHave(name));
    }

    /** The columns that {@code *} gives. */
    List<String> names() {
      Stream<String> own =
          table == null
              ? Stream.empty()
              : table.stream().visibleColumns().stream().map(Field::name);
      return Stream.concat(
              own.filter(name -> added.stream().noneMatch(name::equalsIgnoreCase)), added.stream())
          .toList();
    }

    /** The columns that {@code *} leaves out. */
    List<String> hiddenNames() {
      return table == null
          ? List.of()
          : table.hiddenNames().stream()
              .filter(name -> added.stream().noneMatch(name::equalsIgnoreCase))
              .toList();
    }

    /** Notes that the query reads a name, which a schemaless stream then has. */
    void use(String name) {
      if (table != null && !has(name)) {
        table.use(name);
      }
    }

    boolean isSchemaless() {
      return table != null && table.stream().isSchemaless();
    }
  }

  /** The bare words that a schemaless stream's user means as fields. */
  private static final Set<String> USUAL_FIELDS = Set.of("LOCALTIME", "UNKNOWN");

  private final List<Item> items = new ArrayList<>();

  /**
   * The types of columns as far as they are known before validation, with and without the alias.
   */
  private final Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final SharedColumns shared = new SharedColumns();
  private final @Nullable FromScope outer;
  private final @Nullable BiFunction<SqlNode, FromScope, Rewritten> subqueries;
  private final boolean finite;
  private boolean dataWindow;
  private boolean unidirectional;

  /** The event patterns among the items, by their aliases. */
  private final Map<String, PatternColumns> patterns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private @Nullable Function<SqlIdentifier, SqlNode> resolver;

  /** For expressions that run on a stream, and can have no subquery. */
  FromScope() {
    this(null, null, false);
  }

  /** For a SELECT, which may be a subquery that reads the {@code outer} scope. */
  FromScope(
      @Nullable FromScope outer,
      @Nullable BiFunction<SqlNode, FromScope, Rewritten> subqueries,
      boolean finite) {
    this.outer = outer;
    this.subqueries = subqueries;
    this.finite = finite;
  }

  /** For the filters in brackets after a stream in this scope's FROM. */
  FromScope ofFilters() {
    return new FromScope(null, subqueries, false);
  }

  boolean isInSubquery() {
    return outer != null;
  }

  void noteUnidirectional() {
    unidirectional = true;
  }

  boolean hasUnidirectional() {
    return unidirectional;
  }

  /** For an expression inside an event pattern, whose names the pattern resolves. */
  static FromScope resolvingBy(Function<SqlIdentifier, SqlNode> names) {
    FromScope scope = new FromScope();
    scope.resolver = names;
    return scope;
  }

  /** As {@link #resolvingBy}, for a filter on this scope's stream. */
  FromScope resolvingOwnBy(Function<SqlIdentifier, SqlNode> names) {
    FromScope scope = resolvingBy(names);
    items.forEach(scope::add);
    return scope;
  }

  void addPattern(String alias, PatternColumns columns) {
    patterns.put(alias, columns);
  }

  /** For an item that passes on all columns of the one in another scope. */
  void addPatternOf(FromScope inner, String alias) {
    inner.patterns.values().forEach(columns -> addPattern(alias, columns));
  }

  /** The columns of an item that {@code *} leaves out. */
  List<String> hiddenNames(Item item) {
    PatternColumns pattern = patterns.get(item.alias());
    return pattern == null ? item.hiddenNames() : pattern.hiddenNames();
  }

  boolean isFinite() {
    return finite;
  }

  /** Rewrites a query that may read this scope's names. */
  Rewritten subquery(SqlNode query) {
    if (subqueries == null) {
      throw SqlText.unsupported(
          query.getParserPosition(),
          "a subquery cannot stand here; give its value a column in a SELECT in FROM");
    }
    return subqueries.apply(query, this);
  }

  /** Whether the query has so far spelled a schemaless field in several ways. */
  boolean hasSpellings() {
    return items.stream().map(Item::table).anyMatch(table -> table != null && table.hasSpellings());
  }

  boolean hasSchemaless() {
    return items.stream().anyMatch(Item::isSchemaless);
  }

  /** An alias of the select list hides a {@link #bareWord} too. */
  void noteAlias(String name) {
    aliases.add(name);
  }

  void noteDataWindow() {
    dataWindow = true;
  }

  boolean hasDataWindow() {
    return dataWindow;
  }

  void add(Item item) {
    StreamTable table = item.table();
    add(
        item,
        table == null
            ? List.of()
            : table.stream().visibleColumns().stream().map(Field::type).toList());
  }

  /** The types are those of the item's first columns. */
  void add(Item item, List<DataType> columnTypes) {
    items.add(item);
    List<String> names = item.names();
    for (int column = 0; column < Math.min(names.size(), columnTypes.size()); column++) {
      types.put(names.get(column), columnTypes.get(column));
      types.put(item.alias() + "." + names.get(column), columnTypes.get(column));
    }
  }

  /** The type of a resolved path; ANY if it is not known yet, or is no path. */
  DataType typeOf(SqlNode path) {
    if (outer != null
        && path instanceof SqlCall call
        && call.getOperator() instanceof OuterReference) {
      return outer.typeOf(call.operand(0));
    }
    if (path instanceof SqlIdentifier name) {
      return types.getOrDefault(String.join(".", name.names), DataType.ANY);
    }
    if (path instanceof SqlCall call
        && (call.getOperator() instanceof FieldOperator || call.getKind() == SqlKind.ITEM)) {
      for (Field member : typeOf(call.operand(0)).fields()) {
        if (!(call.getOperator() instanceof FieldOperator field)
            || member.name().equalsIgnoreCase(field.field())) {
          return member.type();
        }
      }
    }
    return DataType.ANY;
  }

  List<Item> items() {
    return List.copyOf(items);
  }

  Optional<Item> item(String alias) {
    return items.stream().filter(item -> item.alias().equalsIgnoreCase(alias)).findFirst();
  }

  /** What {@code *} or {@code alias.*} covers. */
  List<Item> starred(SqlIdentifier star) {
    return star.names.size() == 1
        ? items()
        : item(star.names.get(star.names.size() - 2)).stream().toList();
  }

  List<SqlNode> expand(SqlIdentifier star) {
    boolean whole = star.names.size() == 1;
    List<SqlNode> columns = new ArrayList<>(whole ? shared.all() : List.of());
    for (Item item : starred(star)) {
      item.names().stream()
          .filter(name -> !whole || !shared.covers(item, name))
          .forEach(
              name ->
                  columns.add(
                      new SqlIdentifier(List.of(item.alias(), name), star.getParserPosition())));
    }
    return columns;
  }

  /** The {@code *} of {@code collect(*)}: a STRUCT of the stream's columns, or its document. */
  SqlNode wholeEvent(SqlIdentifier star) {
    List<Item> starred = starred(star);
    StreamTable table = starred.size() == 1 ? starred.get(0).table() : null;
    if (table == null) {
      throw SqlNodes.invalid(
          star, "here * needs one stream in FROM; name the columns in ROW(...) instead");
    }
    SqlParserPos position = star.getParserPosition();
    List<Field> fields = table.stream().visibleColumns();
    List<SqlNode> columns =
        fields.stream()
            .<SqlNode>map(
                field -> new SqlIdentifier(List.of(starred.get(0).alias(), field.name()), position))
            .toList();
    return table.stream().isSchemaless()
        ? columns.get(0)
        : SqlStdOperatorTable.CAST.createCall(
            position,
            SqlStdOperatorTable.ROW.createCall(position, columns),
            new SqlDataTypeSpec(new DeclaredTypeSpec(DataType.struct(fields), position), position));
  }

  /** Splits {@code a.b.c} into a column, which Calcite resolves, and the fields read from it. */
  SqlNode resolve(SqlIdentifier name) {
    if (name.isStar()) {
      return isQualifiedBySchema(name.names)
          ? name.getComponent(1, name.names.size())
          : name.clone(name.getParserPosition());
    }
    if (resolver != null) {
      return resolver.apply(name);
    }
    for (Map.Entry<String, PatternColumns> pattern : patterns.entrySet()) {
      String first = name.names.get(0);
      Optional<SqlNode> field =
          item(first).isPresent() && !first.equalsIgnoreCase(pattern.getKey())
              ? Optional.empty()
              : pattern.getValue().resolve(name, pattern.getKey());
      if (field.isPresent()) {
        return field.get();
      }
    }
    if (outer != null && isOuterName(name, outer)) {
      SqlNode column = outer.resolve(name);
      // A simple name may also be an alias of the select list.
      return name.isSimple()
          ? column
          : OuterReference.INSTANCE.createCall(name.getParserPosition(), column);
    }
    int first = isQualifiedBySchema(name.names) ? 1 : 0;
    List<String> names = name.names.subList(first, name.names.size());
    Optional<Item> qualifier = qualifier(names);
    int length = qualifier.isPresent() ? 2 : 1;
    String column = names.get(length - 1);
    List<Item> candidates = qualifier.map(List::of).orElse(items);
    if (names.size() == length
        && column.equalsIgnoreCase("window_time")
        && candidates.stream().noneMatch(item -> item.has(column))
        && candidates.stream().anyMatch(item -> item.has("window_end"))) {
      return Shorthands.lastMillisecondBefore(
          name.getComponent(first, first + length).setName(length - 1, "window_end"));
    }
    if (qualifier.isPresent()) {
      qualifier.get().use(column);
    } else if (items.stream().noneMatch(item -> item.has(column))) {
      if (name.isSimple() && column.equalsIgnoreCase(StreamTable.ROWTIME) && !items.isEmpty()) {
        // A subquery's rows have a time too, though it does not select one.
        return RowtimeOperator.INSTANCE.createCall(name.getParserPosition());
      }
      items.forEach(item -> item.use(column));
    }
    SqlNode resolved =
        shared
            .find(column, items)
            .filter(unused -> qualifier.isEmpty())
            .orElseGet(() -> labelled(name.getComponent(first, first + length), candidates));
    return readFields(resolved, name, first + length);
  }

  private static SqlIdentifier labelled(SqlIdentifier column, List<Item> candidates) {
    String name = Util.last(column.names);
    return candidates.stream()
        .filter(item -> item.has(name))
        .findFirst()
        .filter(item -> item.added().stream().noneMatch(name::equalsIgnoreCase))
        .map(Item::table)
        .map(table -> table.labelOf(name))
        .filter(label -> !label.equals(name))
        .map(label -> column.setName(column.names.size() - 1, label))
        .orElse(column);
  }

  /** The fields that the name's parts from {@code first} on read of a value. */
  static SqlNode readFields(SqlNode value, SqlIdentifier name, int first) {
    SqlNode resolved = value;
    for (int part = first; part < name.names.size(); part++) {
      resolved =
          new FieldOperator(name.names.get(part), name.getComponentParserPosition(part))
              .createCall(name.getParserPosition(), resolved);
    }
    return resolved;
  }

  /** Whether something in FROM, here or in a query around this one, is known to have the name. */
  boolean has(String name) {
    return items.stream().anyMatch(item -> item.declares(name))
        || (outer != null && outer.has(name));
  }

  /**
   * What a word such as CURRENT_DATE or PI means without brackets, unless a column has its name.
   */
  Optional<SqlNode> bareWord(SqlIdentifier name) {
    if (!name.isSimple() || name.isComponentQuoted(0)) {
      return Optional.empty();
    }
    String word = name.getSimple().toUpperCase(Locale.ROOT);
    SqlParserPos position = name.getParserPosition();
    return (word.equals("UNKNOWN")
            ? Optional.<SqlNode>of(SqlLiteral.createUnknown(position))
            : BuiltInFunctions.withoutBrackets(word)
                .<SqlNode>map(function -> function.createCall(position)))
        .filter(
            unused ->
                !has(word)
                    && !aliases.contains(word)
                    && !(USUAL_FIELDS.contains(word) && hasSchemaless()));
  }

  /** The name as a field of the one schemaless stream in FROM, if there is just one. */
  Optional<SqlNode> field(String name, SqlParserPos position) {
    List<Item> open = items.stream().filter(Item::isSchemaless).toList();
    return open.size() == 1
        ? Optional.of(resolve(new SqlIdentifier(List.of(open.get(0).alias(), name), position)))
        : Optional.empty();
  }

  SharedColumns shared() {
    return shared;
  }

  /** Which column of a subquery or a derived stream holds the time is not known yet. */
  boolean mayBeEventTime(SqlIdentifier name) {
    String column = Util.last(name.names);
    List<Item> candidates = name.isSimple() ? items : starred(name);
    return candidates.stream()
        .anyMatch(
            item -> {
              StreamSchema stream = item.table() == null ? null : item.table().stream();
              return column.equalsIgnoreCase(StreamTable.ROWTIME)
                  || (stream == null || stream.query() != null
                      ? item.has(column)
                      : column.equalsIgnoreCase(stream.timeField())
                          || item.added().stream().anyMatch(column::equalsIgnoreCase));
            });
  }

  /** The hidden column that {@code meta(key)} or {@code meta(alias.key)} reads. */
  SqlNode metadata(SqlCall call) {
    SqlParserPos position = call.getParserPosition();
    if (call.operandCount() != 1 || !(call.operand(0) instanceof SqlIdentifier key)) {
      throw SqlText.invalid(position, "meta takes one name, as in meta(topic)");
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
    throw SqlText.invalid(
        position,
        "there is no "
            + label
            + " here; "
            + (offered.isEmpty()
                ? "only a stream that FROM names directly, and whose source has metadata, offers"
                    + " any"
                : "the source offers " + String.join(", ", offered)));
  }

  /** A schemaless stream has every field, but hides no alias of the query around it. */
  private boolean isOuterName(SqlIdentifier name, FromScope around) {
    String first = name.names.get(0);
    if (items.stream().anyMatch(item -> item.has(first))
        || (!name.isSimple() && item(first).isPresent())
        || isQualifiedBySchema(name.names)
        || (!items.isEmpty()
            && List.of(StreamTable.ROWTIME, "window_time")
                .contains(first.toLowerCase(Locale.ROOT)))) {
      return false;
    }
    return !hasSchemaless() || (!name.isSimple() && around.hasAlias(first));
  }

  private boolean hasAlias(String alias) {
    return item(alias).isPresent() || (outer != null && outer.hasAlias(alias));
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
            // A plain view has become a subquery, which has no table.
            .map(
                item ->
                    item.table() == null ? Statement.USER_SCHEMA : item.table().stream().schema())
            .filter(names.get(0)::equalsIgnoreCase)
            .isPresent();
  }
}
