package io.sluice.driver.sql;

import io.sluice.driver.listing.Listing;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.result.FrameResultSet;
import io.sluice.driver.session.Session;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.avatica.Meta.DatabaseProperty;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/** Asks the engine what it has. What Sluice does not have is an empty listing. */
final class JdbcMetaData extends DatabaseTraits {
  private final Connection connection;
  private final Session session;
  private final String url;
  private final String user;

  JdbcMetaData(Connection connection, Session session, String url, String user) {
    this.connection = connection;
    this.session = session;
    this.url = url;
    this.user = user;
  }

  @Override
  public Connection getConnection() {
    return connection;
  }

  @Override
  public String getURL() {
    return url;
  }

  @Override
  public String getUserName() {
    return user;
  }

  @Override
  public ResultSet getCatalogs() throws SQLException {
    return empty(Listing.CATALOGS);
  }

  @Override
  public ResultSet getSchemas() throws SQLException {
    return getSchemas(null, null);
  }

  @Override
  public ResultSet getSchemas(@Nullable String catalog, @Nullable String schema)
      throws SQLException {
    return list(Listing.SCHEMAS, catalog, schema, null, null);
  }

  @Override
  public ResultSet getTableTypes() throws SQLException {
    return list(new Request.ListCatalog(Listing.TABLE_TYPES));
  }

  @Override
  public ResultSet getTypeInfo() throws SQLException {
    return list(new Request.ListCatalog(Listing.TYPE_INFO));
  }

  @Override
  public ResultSet getTables(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      String @Nullable [] types)
      throws SQLException {
    List<String> wanted =
        types == null ? List.of() : Stream.of(types).map(String::valueOf).toList();
    return list(new Request.ListCatalog(Listing.TABLES, catalog, schema, table, null, wanted));
  }

  @Override
  public ResultSet getColumns(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      @Nullable String column)
      throws SQLException {
    return list(Listing.COLUMNS, catalog, schema, table, column);
  }

  @Override
  public ResultSet getProcedures(String catalog, String schema, String procedure)
      throws SQLException {
    return empty(Listing.PROCEDURES);
  }

  @Override
  public ResultSet getProcedureColumns(
      String catalog, String schema, String procedure, String column) throws SQLException {
    return empty(Listing.PROCEDURE_COLUMNS);
  }

  @Override
  public ResultSet getColumnPrivileges(String catalog, String schema, String table, String column)
      throws SQLException {
    return empty(Listing.COLUMN_PRIVILEGES);
  }

  @Override
  public ResultSet getTablePrivileges(String catalog, String schema, String table)
      throws SQLException {
    return empty(Listing.TABLE_PRIVILEGES);
  }

  @Override
  public ResultSet getBestRowIdentifier(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      int scope,
      boolean nullable)
      throws SQLException {
    return ofTable(Listing.SPECIAL_COLUMNS, catalog, schema, table);
  }

  @Override
  public ResultSet getVersionColumns(String catalog, String schema, String table)
      throws SQLException {
    return empty(Listing.SPECIAL_COLUMNS);
  }

  @Override
  public ResultSet getPrimaryKeys(
      @Nullable String catalog, @Nullable String schema, @Nullable String table)
      throws SQLException {
    return ofTable(Listing.PRIMARY_KEYS, catalog, schema, table);
  }

  @Override
  public ResultSet getImportedKeys(String catalog, String schema, String table)
      throws SQLException {
    return empty(Listing.FOREIGN_KEYS);
  }

  @Override
  public ResultSet getExportedKeys(String catalog, String schema, String table)
      throws SQLException {
    return empty(Listing.FOREIGN_KEYS);
  }

  @Override
  public ResultSet getCrossReference(
      String catalog,
      String schema,
      String table,
      String foreignCatalog,
      String foreignSchema,
      String foreignTable)
      throws SQLException {
    return empty(Listing.FOREIGN_KEYS);
  }

  @Override
  public ResultSet getIndexInfo(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      boolean unique,
      boolean approximate)
      throws SQLException {
    return ofTable(Listing.INDEXES, catalog, schema, table);
  }

  @Override
  public ResultSet getUDTs(String catalog, String schema, String type, int[] kinds)
      throws SQLException {
    return empty(Listing.USER_TYPES);
  }

  @Override
  public ResultSet getSuperTypes(String catalog, String schema, String type) throws SQLException {
    return empty(Listing.SUPER_TYPES);
  }

  @Override
  public ResultSet getSuperTables(String catalog, String schema, String table) throws SQLException {
    return empty(Listing.SUPER_TABLES);
  }

  @Override
  public ResultSet getAttributes(String catalog, String schema, String type, String attribute)
      throws SQLException {
    return empty(Listing.ATTRIBUTES);
  }

  @Override
  public ResultSet getClientInfoProperties() throws SQLException {
    session.checkOpen();
    Listing listing = Listing.CLIENT_INFO_PROPERTIES;
    return FrameResultSet.of(
        listing.columns(),
        Stream.of("ApplicationName", "ClientHostname", "ClientUser")
            .map(
                name ->
                    listing
                        .row()
                        .with("NAME", name)
                        .with("MAX_LEN", Integer.MAX_VALUE)
                        .with("DESCRIPTION", "Kept by the driver, and not sent to the gateway")
                        .cells())
            .toList());
  }

  @Override
  public ResultSet getFunctions(
      @Nullable String catalog, @Nullable String schema, @Nullable String function)
      throws SQLException {
    return list(Listing.FUNCTIONS, catalog, schema, function, null);
  }

  @Override
  public ResultSet getFunctionColumns(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String function,
      @Nullable String column)
      throws SQLException {
    return list(Listing.FUNCTION_COLUMNS, catalog, schema, function, column);
  }

  @Override
  public ResultSet getPseudoColumns(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      @Nullable String column)
      throws SQLException {
    return list(Listing.PSEUDO_COLUMNS, catalog, schema, table, column);
  }

  @Override
  public String getSQLKeywords() throws SQLException {
    return words(DatabaseProperty.GET_S_Q_L_KEYWORDS);
  }

  @Override
  public String getNumericFunctions() throws SQLException {
    return words(DatabaseProperty.GET_NUMERIC_FUNCTIONS);
  }

  @Override
  public String getStringFunctions() throws SQLException {
    return words(DatabaseProperty.GET_STRING_FUNCTIONS);
  }

  @Override
  public String getSystemFunctions() throws SQLException {
    return words(DatabaseProperty.GET_SYSTEM_FUNCTIONS);
  }

  @Override
  public String getTimeDateFunctions() throws SQLException {
    return words(DatabaseProperty.GET_TIME_DATE_FUNCTIONS);
  }

  @Override
  public String getDatabaseProductVersion() throws SQLException {
    return words(DatabaseProperty.GET_DATABASE_PRODUCT_VERSION);
  }

  @Override
  public int getDatabaseMajorVersion() throws SQLException {
    return property(DatabaseProperty.GET_DATABASE_MAJOR_VERSION, Integer.class);
  }

  @Override
  public int getDatabaseMinorVersion() throws SQLException {
    return property(DatabaseProperty.GET_DATABASE_MINOR_VERSION, Integer.class);
  }

  private String words(DatabaseProperty property) throws SQLException {
    return property(property, String.class);
  }

  private <T> T property(DatabaseProperty property, Class<T> type) throws SQLException {
    Service.Request request = new Service.DatabasePropertyRequest(session.id());
    return property.getProp(
        session.control(request, Service.DatabasePropertyResponse.class).map, type);
  }

  private ResultSet empty(Listing listing) throws SQLException {
    session.checkOpen();
    return FrameResultSet.of(listing.columns(), List.of());
  }

  private ResultSet list(
      Listing listing,
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String name,
      @Nullable String column)
      throws SQLException {
    return list(new Request.ListCatalog(listing, catalog, schema, name, column, List.of()));
  }

  /** For the listings that take a table's name, and not a pattern. */
  private ResultSet ofTable(
      Listing listing, @Nullable String catalog, @Nullable String schema, @Nullable String table)
      throws SQLException {
    return list(
        listing,
        catalog,
        schema,
        table == null ? null : table.replaceAll("[%_\\\\]", "\\\\$0"),
        null);
  }

  private ResultSet list(Request.ListCatalog request) throws SQLException {
    Reply.Page page = session.call(request, Reply.Page.class);
    return FrameResultSet.ofFrames(page.columns(), page.frames());
  }
}
