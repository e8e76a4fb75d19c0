package io.sluice.gateway.avatica;

import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.listing.Listing;
import io.sluice.gateway.engine.api.Engine;
import io.sluice.gateway.engine.api.StreamDescription;
import io.sluice.gateway.session.Sessions;
import io.sluice.gateway.wire.WireTypes;
import java.sql.DatabaseMetaData;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.MetaImpl;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/** Lists schemas, tables and columns. Many tools ask only for tables, so each stream is one. */
final class CatalogListings {
  private static final String TABLE = "TABLE";
  private static final int DECIMAL_RADIX = 10;

  private final Engine engine;
  private final Sessions sessions;

  CatalogListings(Engine engine, Sessions sessions) {
    this.engine = engine;
    this.sessions = sessions;
  }

  /** The answer, if the request is for a listing. */
  Optional<Service.Response> answer(Service.Request request) {
    if (request instanceof Service.CatalogsRequest catalogs) {
      return listing(catalogs.connectionId, MetaImpl.MetaCatalog.class, Stream.of());
    }
    if (request instanceof Service.TypeInfoRequest types) {
      return listing(types.connectionId, MetaImpl.MetaTypeInfo.class, Stream.of());
    }
    if (request instanceof Service.TableTypesRequest types) {
      return listing(
          types.connectionId,
          MetaImpl.MetaTableType.class,
          Stream.of(new MetaImpl.MetaTableType(TABLE)));
    }
    if (request instanceof Service.SchemasRequest schemas) {
      Stream<String> names =
          Stream.concat(
              Stream.of("public"), engine.streams().stream().map(StreamDescription::schema));
      return listing(
          schemas.connectionId,
          MetaImpl.MetaSchema.class,
          names
              .distinct()
              .sorted()
              .filter(NamePattern.of(schemas.schemaPattern))
              .map(name -> new MetaImpl.MetaSchema(null, name)));
    }
    if (request instanceof Service.TablesRequest tables) {
      boolean wanted =
          tables.typeList == null
              || tables.typeList.isEmpty()
              || tables.typeList.stream().anyMatch(TABLE::equalsIgnoreCase);
      return listing(
          tables.connectionId,
          MetaImpl.MetaTable.class,
          streams(tables.schemaPattern, tables.tableNamePattern)
              .filter(stream -> wanted)
              .map(stream -> new MetaImpl.MetaTable(null, stream.schema(), stream.name(), TABLE)));
    }
    if (request instanceof Service.ColumnsRequest columns) {
      Predicate<String> wanted = NamePattern.of(columns.columnNamePattern);
      return listing(
          columns.connectionId,
          MetaImpl.MetaColumn.class,
          streams(columns.schemaPattern, columns.tableNamePattern)
              .flatMap(CatalogListings::columnsOf)
              .filter(column -> wanted.test(column.columnName)));
    }
    return Optional.empty();
  }

  private Stream<StreamDescription> streams(
      @Nullable String schemaPattern, @Nullable String namePattern) {
    Predicate<String> schema = NamePattern.of(schemaPattern);
    Predicate<String> name = NamePattern.of(namePattern);
    return engine.streams().stream()
        .filter(stream -> schema.test(stream.schema()) && name.test(stream.name()))
        .sorted(
            Comparator.comparing(StreamDescription::schema)
                .thenComparing(StreamDescription::name, String.CASE_INSENSITIVE_ORDER));
  }

  private static Stream<MetaImpl.MetaColumn> columnsOf(StreamDescription stream) {
    List<NamedType> columns = WireTypes.toWire(stream.columns());
    return IntStream.range(0, columns.size())
        .mapToObj(
            index -> {
              ValueType type = columns.get(index).type();
              return new MetaImpl.MetaColumn(
                  null,
                  stream.schema(),
                  stream.name(),
                  columns.get(index).name(),
                  type.kind().jdbcType(),
                  type.jdbcName(),
                  type.jdbcPrecision() == 0 ? null : type.jdbcPrecision(),
                  type.jdbcScale(),
                  type.kind().isNumber() ? DECIMAL_RADIX : null,
                  DatabaseMetaData.columnNullable,
                  null,
                  index + 1,
                  "YES",
                  "NO",
                  "NO");
            });
  }

  private <T> Optional<Service.Response> listing(
      String connection, Class<T> rowClass, Stream<T> entries) {
    // A stock client keeps each listing under its statement's id, so that two can be open at once.
    int id = sessions.get(connection).unusedStatementId();
    Meta.Frame frame = new Meta.Frame(0, true, entries.<Object>map(Listing::cells).toList());
    return Optional.of(
        new Service.ResultSetResponse(
            connection,
            id,
            true,
            StockTypes.signature("", List.of(), Listing.columns(rowClass)),
            frame,
            -1,
            null));
  }
}
