package io.sluice.driver.sql;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.listing.Listing;
import io.sluice.driver.result.FrameResultSet;
import io.sluice.driver.session.Session;
import io.sluice.driver.value.Coercion;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.MetaImpl;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/** Lists the catalog through Avatica's requests. What Sluice does not have is an empty listing. */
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
    return list(new Service.CatalogsRequest(session.id()));
  }

  @Override
  public ResultSet getSchemas() throws SQLException {
    return list(new Service.SchemasRequest(session.id(), null, null));
  }

  @Override
  public ResultSet getSchemas(@Nullable String catalog, @Nullable String schema)
      throws SQLException {
    return list(new Service.SchemasRequest(session.id(), catalog, schema));
  }

  @Override
  public ResultSet getTableTypes() throws SQLException {
    return list(new Service.TableTypesRequest(session.id()));
  }

  @Override
  public ResultSet getTypeInfo() throws SQLException {
    return list(new Service.TypeInfoRequest(session.id()));
  }

  @Override
  public ResultSet getTables(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      String @Nullable [] types)
      throws SQLException {
    return list(
        new Service.TablesRequest(
            session.id(), catalog, schema, table, types == null ? null : Arrays.asList(types)));
  }

  @Override
  public ResultSet getColumns(
      @Nullable String catalog,
      @Nullable String schema,
      @Nullable String table,
      @Nullable String column)
      throws SQLException {
    return list(new Service.ColumnsRequest(session.id(), catalog, schema, table, column));
  }

  @Override
  public ResultSet getProcedures(String catalog, String schema, String procedure) {
    return empty(MetaImpl.MetaProcedure.class);
  }

  @Override
  public ResultSet getProcedureColumns(
      String catalog, String schema, String procedure, String column) {
    return empty(MetaImpl.MetaProcedureColumn.class);
  }

  @Override
  public ResultSet getColumnPrivileges(String catalog, String schema, String table, String column) {
    return empty(MetaImpl.MetaColumnPrivilege.class);
  }

  @Override
  public ResultSet getTablePrivileges(String catalog, String schema, String table) {
    return empty(MetaImpl.MetaTablePrivilege.class);
  }

  @Override
  public ResultSet getBestRowIdentifier(
      String catalog, String schema, String table, int scope, boolean nullable) {
    return empty(MetaImpl.MetaBestRowIdentifier.class);
  }

  @Override
  public ResultSet getVersionColumns(String catalog, String schema, String table) {
    return empty(MetaImpl.MetaVersionColumn.class);
  }

  @Override
  public ResultSet getPrimaryKeys(String catalog, String schema, String table) {
    return empty(MetaImpl.MetaPrimaryKey.class);
  }

  @Override
  public ResultSet getImportedKeys(String catalog, String schema, String table) {
    return empty(MetaImpl.MetaImportedKey.class);
  }

  @Override
  public ResultSet getExportedKeys(String catalog, String schema, String table) {
    return empty(MetaImpl.MetaExportedKey.class);
  }

  @Override
  public ResultSet getCrossReference(
      String catalog,
      String schema,
      String table,
      String foreignCatalog,
      String foreignSchema,
      String foreignTable) {
    return empty(MetaImpl.MetaCrossReference.class);
  }

  @Override
  public ResultSet getIndexInfo(
      String catalog, String schema, String table, boolean unique, boolean approximate) {
    return empty(MetaImpl.MetaIndexInfo.class);
  }

  @Override
  public ResultSet getUDTs(String catalog, String schema, String type, int[] kinds) {
    return empty(MetaImpl.MetaUdt.class);
  }

  @Override
  public ResultSet getSuperTypes(String catalog, String schema, String type) {
    return empty(MetaImpl.MetaSuperType.class);
  }

  @Override
  public ResultSet getSuperTables(String catalog, String schema, String table) {
    return empty(MetaImpl.MetaSuperTable.class);
  }

  @Override
  public ResultSet getAttributes(String catalog, String schema, String type, String attribute) {
    return empty(MetaImpl.MetaAttribute.class);
  }

  @Override
  public ResultSet getClientInfoProperties() {
    return empty(MetaImpl.MetaClientInfoProperty.class);
  }

  @Override
  public ResultSet getFunctions(String catalog, String schema, String function) {
    return empty(MetaImpl.MetaFunction.class);
  }

  @Override
  public ResultSet getFunctionColumns(
      String catalog, String schema, String function, String column) {
    return empty(MetaImpl.MetaFunctionColumn.class);
  }

  @Override
  public ResultSet getPseudoColumns(String catalog, String schema, String table, String column) {
    return empty(MetaImpl.MetaPseudoColumn.class);
  }

  private static ResultSet empty(Class<?> rowClass) {
    return FrameResultSet.of(Listing.columns(rowClass), List.of());
  }

  private ResultSet list(Service.Request request) throws SQLException {
    Service.ResultSetResponse response = session.control(request, Service.ResultSetResponse.class);
    List<NamedType> columns =
        response.signature.columns.stream().map(JdbcMetaData::column).toList();
    ValueType rowType = ValueType.struct(columns);
    List<List<?>> rows = new ArrayList<>();
    for (Object row : response.firstFrame.rows) {
      rows.add((List<?>) requireNonNull(Coercion.to(rowType, row)));
    }
    return FrameResultSet.of(columns, rows);
  }

  private static NamedType column(ColumnMetaData column) {
    ValueKind kind =
        Stream.of(ValueKind.values())
            .filter(known -> known.jdbcType() == column.type.id)
            .findFirst()
            .orElse(ValueKind.ANY);
    return new NamedType(column.label, ValueType.of(kind));
  }
}
