package io.sluice.gateway.avatica;

import io.sluice.driver.connector.Product;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.listing.Listing;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.api.Engine;
import io.sluice.gateway.listing.CatalogListings;
import io.sluice.gateway.session.Sessions;
import io.sluice.planner.Vocabulary;
import java.sql.Connection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.Meta.DatabaseProperty;
import org.apache.calcite.avatica.remote.MetaDataOperation;
import org.apache.calcite.avatica.remote.Service;

/** Answers Avatica's requests for database metadata. */
record StockListings(Engine engine, Sessions sessions) {
  /**
   * Avatica has no request for these, so phoenixdb asks to resume a listing that it never began.
   */
  private static final Set<MetaDataOperation> ALWAYS_EMPTY =
      EnumSet.of(
          MetaDataOperation.GET_PRIMARY_KEYS,
          MetaDataOperation.GET_INDEX_INFO,
          MetaDataOperation.GET_IMPORTED_KEYS,
          MetaDataOperation.GET_EXPORTED_KEYS,
          MetaDataOperation.GET_CROSS_REFERENCE);

  /** The answer, if the request is for metadata. */
  Optional<Service.Response> answer(Service.Request request) {
    if (request instanceof Service.CatalogsRequest catalogs) {
      return listing(catalogs.connectionId, new Request.ListCatalog(Listing.CATALOGS));
    }
    if (request instanceof Service.TypeInfoRequest types) {
      return listing(types.connectionId, new Request.ListCatalog(Listing.TYPE_INFO));
    }
    if (request instanceof Service.TableTypesRequest types) {
      return listing(types.connectionId, new Request.ListCatalog(Listing.TABLE_TYPES));
    }
    if (request instanceof Service.SchemasRequest schemas) {
      return listing(
          schemas.connectionId,
          new Request.ListCatalog(
              Listing.SCHEMAS, schemas.catalog, schemas.schemaPattern, null, null, List.of()));
    }
    if (request instanceof Service.TablesRequest tables) {
      return listing(
          tables.connectionId,
          new Request.ListCatalog(
              Listing.TABLES,
              tables.catalog,
              tables.schemaPattern,
              tables.tableNamePattern,
              null,
              tables.typeList == null ? List.of() : tables.typeList));
    }
    if (request instanceof Service.ColumnsRequest columns) {
      return listing(
          columns.connectionId,
          new Request.ListCatalog(
              Listing.COLUMNS,
              columns.catalog,
              columns.schemaPattern,
              columns.tableNamePattern,
              columns.columnNamePattern,
              List.of()));
    }
    if (request instanceof Service.SyncResultsRequest sync
        && sync.state != null
        && ALWAYS_EMPTY.contains(sync.state.metaDataOperation)) {
      return Optional.of(new Service.SyncResultsResponse(false, false, null));
    }
    return request instanceof Service.DatabasePropertyRequest
        ? Optional.of(new Service.DatabasePropertyResponse(properties(), null))
        : Optional.empty();
  }

  private Optional<Service.Response> listing(String connection, Request.ListCatalog request) {
    // A stock client keeps each listing under its statement's id, so that two can be open at once.
    int id = sessions.get(connection).unusedStatementId();
    List<NamedType> columns = request.listing().columns();
    CatalogListings listings = new CatalogListings(engine, StockTypes::received);
    return Optional.of(
        new Service.ResultSetResponse(
            connection,
            id,
            true,
            StockTypes.signature("", List.of(), columns, List.of()),
            new Meta.Frame(0, true, StockValues.rows(List.of(listings.list(request)), columns)),
            -1,
            null));
  }

  private Map<DatabaseProperty, Object> properties() {
    Vocabulary words = engine.vocabulary();
    return Map.ofEntries(
        Map.entry(DatabaseProperty.GET_DATABASE_PRODUCT_NAME, Product.NAME),
        Map.entry(DatabaseProperty.GET_DATABASE_PRODUCT_VERSION, Product.VERSION),
        Map.entry(DatabaseProperty.GET_DATABASE_MAJOR_VERSION, Product.MAJOR_VERSION),
        Map.entry(DatabaseProperty.GET_DATABASE_MINOR_VERSION, Product.MINOR_VERSION),
        Map.entry(DatabaseProperty.GET_S_Q_L_KEYWORDS, String.join(",", words.keywords())),
        Map.entry(DatabaseProperty.GET_NUMERIC_FUNCTIONS, String.join(",", words.numericEscapes())),
        Map.entry(DatabaseProperty.GET_STRING_FUNCTIONS, String.join(",", words.stringEscapes())),
        Map.entry(DatabaseProperty.GET_TIME_DATE_FUNCTIONS, String.join(",", words.timeEscapes())),
        Map.entry(DatabaseProperty.GET_SYSTEM_FUNCTIONS, String.join(",", words.systemEscapes())),
        Map.entry(
            DatabaseProperty.GET_DEFAULT_TRANSACTION_ISOLATION,
            Connection.TRANSACTION_READ_COMMITTED),
        Map.entry(DatabaseProperty.AVATICA_VERSION, DatabaseProperty.AVATICA_VERSION.defaultValue));
  }
}
