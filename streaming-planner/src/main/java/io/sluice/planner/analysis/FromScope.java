package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.RowtimeOperator;
import io.sluice.planner.statement.SqlText;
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
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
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

    boolean isSchemaless() {
      return table != null && table.stream().isSchemaless();
    }
  }

  private final List<Item> items = new ArrayList<>();

  /**
   * The types of columns as far as they are known before validation, with and without the alias.
   */
  private final Map<String, DataType> types = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final List<String> shared = new ArrayList<>();
  private final @Nullable FromScope outer;
  private final @Nullable BiFunction<SqlNode, FromScope, Rewritten> subqueries;
  private boolean dataWindow;

  /** For what runs on a stream, which has no subqueries that read its rows. */
  FromScope() {
    outer = null;
    subqueries = null;
  }

  /** For a SELECT of a finite query, which may be a subquery that reads the {@code outer} scope. */
  FromScope(@Nullable FromScope outer, BiFunction<SqlNode, FromScope, Rewritten> subqueries) {
    this.outer = outer;
    this.subqueries = subqueries;
  }

  boolean isFinite() {
    return subqueries != null;
  }

  /** Rewrites a query that may read this scope's names. */
  Rewritten subquery(SqlNode query) {
    if (subqueries == null) {
      throw SqlText.unsupported(
          query.getParserPosition(),
          "a subquery inside an expression cannot run on a stream; put it in FROM instead");
    }
    return subqueries.apply(query, this);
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
    List<String> once = star.names.size() == 1 ? shared.stream().distinct().toList() : List.of();
    List<SqlNode> columns = new ArrayList<>();
    once.forEach(name -> columns.add(new SqlIdentifier(name, star.getParserPosition())));
    for (Item item : starred(star)) {
      item.names().stream()
          .filter(name -> once.stream().noneMatch(name::equalsIgnoreCase))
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
      return name.clone(name.getParserPosition());
    }
    if (outer != null && isOuterName(name, outer)) {
      return outer.resolve(name);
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
      use(qualifier.get(), column);
    } else if (items.stream().noneMatch(item -> item.has(column))) {
      if (name.isSimple() && column.equalsIgnoreCase(StreamTable.ROWTIME) && !items.isEmpty()) {
        // A subquery's rows have a time too, though it does not select one.
        return RowtimeOperator.INSTANCE.createCall(name.getParserPosition());
      }
      useEverywhere(column);
    }
    SqlNode resolved = name.getComponent(first, first + length);
    for (int part = first + length; part < name.names.size(); part++) {
      resolved =
          new FieldOperator(name.names.get(part), name.getComponentParserPosition(part))
              .createCall(name.getParserPosition(), resolved);
    }
    return resolved;
  }

  /** Notes a column of USING, which both sides have and {@code *} gives once. */
  void share(String name) {
    shared.add(name);
    useEverywhere(name);
  }

  /** The columns of a NATURAL JOIN, whose sides begin at these items. */
  List<String> commonNames(int left, int right) {
    Set<String> unmatched = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    items.subList(right, items.size()).forEach(item -> unmatched.addAll(item.names()));
    return items.subList(left, right).stream()
        .flatMap(item -> item.names().stream())
        .filter(unmatched::remove)
        .toList();
  }

  /** Whether Calcite could not expand {@code *} while it also leaves columns out. */
  boolean hasSharedColumns() {
    return !shared.isEmpty();
  }

  private void useEverywhere(String name) {
    items.forEach(item -> use(item, name));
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
    return items.stream().noneMatch(Item::isSchemaless)
        || (!name.isSimple() && around.hasAlias(first));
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
