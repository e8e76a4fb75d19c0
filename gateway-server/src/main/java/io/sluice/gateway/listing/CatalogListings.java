package io.sluice.gateway.listing;

import io.sluice.core.spi.SluiceException;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.listing.Listing;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.StreamDescription;
import io.sluice.gateway.wire.WireTypes;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.parser.SqlNames;
import io.sluice.planner.statement.Statement;
import java.sql.DatabaseMetaData;
import java.sql.PseudoColumnUsage;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists what an engine has, in the order that JDBC prescribes. */
public final class CatalogListings {
  private static final String TABLE = "TABLE";
  private static final String VIEW = "VIEW";
  private static final String SYSTEM_TABLE = "SYSTEM TABLE";
  private static final String ROWTIME = "rowtime";

  private static final Comparator<StreamDescription> BY_NAME =
      Comparator.comparing(StreamDescription::schema)
          .thenComparing(StreamDescription::name, String.CASE_INSENSITIVE_ORDER);

  private final Engine engine;
  private final UnaryOperator<ValueType> received;

  /**
   * @param received the type in which the client gets a column of a given type
   */
  public CatalogListings(Engine engine, UnaryOperator<ValueType> received) {
    this.engine = engine;
    this.received = received;
  }

  public Frame list(Request.ListCatalog request) {
    // Nothing is in a catalog, so naming one finds nothing.
    Stream<Listing.Row> rows =
        NamePattern.of(request.catalog()).test("") ? rows(request) : Stream.of();
    return Frame.of(request.listing().columns(), rows.map(Listing.Row::cells).toList());
  }

  private Stream<Listing.Row> rows(Request.ListCatalog request) {
    return switch (request.listing()) {
      case SCHEMAS -> schemas(request.schema());
      case TABLE_TYPES ->
          Stream.of(SYSTEM_TABLE, TABLE, VIEW)
              .map(type -> Listing.TABLE_TYPES.row().with("TABLE_TYPE", type));
      case TABLES -> tables(request);
      case COLUMNS -> streams(request).flatMap(stream -> columns(stream, request.column()));
      case PSEUDO_COLUMNS ->
          NamePattern.of(request.column()).test(ROWTIME)
              ? streams(request).filter(this::hasRowtime).map(CatalogListings::rowtime)
              : Stream.of();
      case PRIMARY_KEYS ->
          streams(request)
              .flatMap(
                  table ->
                      key(table)
                          .sorted(Comparator.comparing(KeyColumn::name))
                          .map(KeyColumn::ofPrimaryKey));
      case INDEXES -> streams(request).flatMap(table -> key(table).map(KeyColumn::ofIndex));
      case SPECIAL_COLUMNS ->
          streams(request).flatMap(table -> key(table).map(KeyColumn::ofRowIdentifier));
      case TYPE_INFO -> TypeRows.all();
      case FUNCTIONS -> FunctionRows.functions(engine.vocabulary(), request);
      case FUNCTION_COLUMNS -> FunctionRows.columns(engine.vocabulary(), request);
      default -> Stream.of();
    };
  }

  private Stream<Listing.Row> schemas(@Nullable String pattern) {
    return Stream.concat(
            Stream.of(Statement.USER_SCHEMA),
            engine.streams().stream().map(StreamDescription::schema))
        .distinct()
        .sorted()
        .filter(schemaPattern(pattern))
        .map(name -> Listing.SCHEMAS.row().with("TABLE_SCHEM", name));
  }

  private Stream<Listing.Row> tables(Request.ListCatalog request) {
    List<String> types = request.tableTypes();
    return streams(request)
        .filter(
            stream ->
                types.isEmpty() || types.stream().anyMatch(tableType(stream)::equalsIgnoreCase))
        .sorted(Comparator.comparing(stream -> tableType(stream)))
        .map(
            stream ->
                rowOf(Listing.TABLES, stream)
                    .with("TABLE_TYPE", tableType(stream))
                    .with("REMARKS", stream.remarks()));
  }

  private Stream<Listing.Row> columns(StreamDescription stream, @Nullable String pattern) {
    List<NamedType> columns = WireTypes.toWire(stream.columns());
    Predicate<String> wanted = NamePattern.of(pattern);
    return IntStream.range(0, columns.size())
        .filter(index -> wanted.test(columns.get(index).name()))
        .mapToObj(
            index -> {
              ValueType type = received.apply(columns.get(index).type());
              String expression = stream.expressions().get(columns.get(index).name());
              TableSchema table = stream.table();
              TableSchema.Column declared = table == null ? null : table.columns().get(index);
              boolean notNull =
                  declared == null
                      ? stream.kind() == StreamDescription.Kind.SUBSCRIPTION && index == 0
                      : declared.notNull();
              return column(Listing.COLUMNS, stream, columns.get(index).name(), type)
                  .with("TYPE_NAME", type.jdbcName())
                  .with(
                      "NULLABLE",
                      notNull ? DatabaseMetaData.columnNoNulls : DatabaseMetaData.columnNullable)
                  .with("ORDINAL_POSITION", index + 1)
                  .with("IS_NULLABLE", notNull ? "NO" : "YES")
                  .with("IS_AUTOINCREMENT", "NO")
                  .with("COLUMN_DEF", declared == null ? expression : declared.defaultSql())
                  .with("IS_GENERATEDCOLUMN", expression == null ? "NO" : "YES");
            });
  }

  private Stream<KeyColumn> key(StreamDescription stream) {
    TableSchema table = stream.table();
    List<Integer> key = table == null ? List.of() : table.keyColumns();
    List<NamedType> columns = key.isEmpty() ? List.of() : WireTypes.toWire(stream.columns());
    return IntStream.range(0, key.size())
        .mapToObj(
            place -> {
              NamedType column = columns.get(key.get(place));
              return new KeyColumn(stream, column.name(), received.apply(column.type()), place + 1);
            });
  }

  private Stream<StreamDescription> streams(Request.ListCatalog request) {
    Predicate<String> schema = schemaPattern(request.schema());
    Predicate<String> name = NamePattern.of(request.name());
    return engine.streams().stream()
        .filter(stream -> schema.test(stream.schema()) && name.test(stream.name()))
        .sorted(BY_NAME);
  }

  /** The empty schema is the one that a name with no schema is found in. */
  private static Predicate<String> schemaPattern(@Nullable String pattern) {
    return NamePattern.of("".equals(pattern) ? Statement.USER_SCHEMA : pattern);
  }

  /** Many tools ask only for TABLE and VIEW, so all that users define is one of the two. */
  private static String tableType(StreamDescription stream) {
    if (!stream.schema().equals(Statement.USER_SCHEMA)) {
      return SYSTEM_TABLE;
    }
    return stream.kind() == StreamDescription.Kind.MATERIALIZED_VIEW
            || stream.kind() == StreamDescription.Kind.VIEW
            || stream.kind() == StreamDescription.Kind.SUBSCRIPTION
        ? VIEW
        : TABLE;
  }

  private boolean hasRowtime(StreamDescription stream) {
    if (stream.columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(ROWTIME))) {
      return false;
    }
    return switch (stream.kind()) {
      case STREAM, SUBSCRIPTION, SYSTEM_STREAM -> true;
      case DERIVED_STREAM -> keepsTime(stream);
      case LOOKUP_TABLE, TABLE, MATERIALIZED_VIEW, VIEW, SYSTEM_TABLE -> false;
    };
  }

  /** Whether a derived stream has a time depends on its query, so the planner is asked. */
  private boolean keepsTime(StreamDescription derived) {
    try {
      engine.describe("SELECT STREAM " + ROWTIME + " FROM " + SqlNames.quote(derived.name()));
      return true;
    } catch (SluiceException noSuchColumn) {
      return false;
    }
  }

  private static Listing.Row rowtime(StreamDescription stream) {
    return column(Listing.PSEUDO_COLUMNS, stream, ROWTIME, ValueType.of(ValueKind.DATETIME))
        .with("COLUMN_USAGE", PseudoColumnUsage.NO_USAGE_RESTRICTIONS.name())
        .with("REMARKS", "The event's time")
        .with("IS_NULLABLE", "NO");
  }

  private static Listing.Row column(
      Listing listing, StreamDescription stream, String name, ValueType type) {
    return rowOf(listing, stream)
        .with("COLUMN_NAME", name)
        .with("DATA_TYPE", type.kind().jdbcType())
        .with("COLUMN_SIZE", TypeRows.size(type))
        .with("DECIMAL_DIGITS", TypeRows.scale(type))
        .with("NUM_PREC_RADIX", TypeRows.radix(type))
        .with("CHAR_OCTET_LENGTH", TypeRows.octets(type));
  }

  static Listing.Row rowOf(Listing listing, StreamDescription stream) {
    return listing.row().with("TABLE_SCHEM", stream.schema()).with("TABLE_NAME", stream.name());
  }
}
