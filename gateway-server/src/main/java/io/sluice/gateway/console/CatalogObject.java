package io.sluice.gateway.console;

import io.sluice.engine.api.StreamDescription;
import io.sluice.gateway.wire.WireTypes;
import io.sluice.planner.parser.SqlNames;
import io.sluice.planner.statement.Statement;
import java.util.List;

/**
 * A stream, view or table in the page's list.
 *
 * @param sqlName the name as a query has to spell it
 */
record CatalogObject(
    StreamDescription.Kind kind,
    String name,
    String sqlName,
    List<ColumnDescription> columns,
    String remarks) {
  static CatalogObject of(StreamDescription object) {
    String prefix = object.schema().equals(Statement.USER_SCHEMA) ? "" : object.schema() + ".";
    return new CatalogObject(
        object.kind(),
        prefix + object.name(),
        prefix + SqlNames.quote(object.name()),
        ColumnDescription.of(WireTypes.toWire(object.columns())),
        object.remarks());
  }
}
