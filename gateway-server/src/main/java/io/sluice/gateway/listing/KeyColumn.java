package io.sluice.gateway.listing;

import io.sluice.driver.frame.ValueType;
import io.sluice.driver.listing.Listing;
import io.sluice.engine.api.StreamDescription;
import java.sql.DatabaseMetaData;

/**
 * A column of a table's primary key, as a row of each listing that has it.
 *
 * @param place counts from 1
 */
record KeyColumn(StreamDescription table, String name, ValueType type, int place) {
  Listing.Row ofPrimaryKey() {
    return CatalogListings.rowOf(Listing.PRIMARY_KEYS, table)
        .with("COLUMN_NAME", name)
        .with("KEY_SEQ", place)
        .with("PK_NAME", keyName());
  }

  Listing.Row ofIndex() {
    return CatalogListings.rowOf(Listing.INDEXES, table)
        .with("NON_UNIQUE", false)
        .with("INDEX_NAME", keyName())
        .with("TYPE", DatabaseMetaData.tableIndexClustered)
        .with("ORDINAL_POSITION", place)
        .with("COLUMN_NAME", name)
        .with("ASC_OR_DESC", "A");
  }

  Listing.Row ofRowIdentifier() {
    return Listing.SPECIAL_COLUMNS
        .row()
        .with("SCOPE", DatabaseMetaData.bestRowSession)
        .with("COLUMN_NAME", name)
        .with("DATA_TYPE", type.kind().jdbcType())
        .with("TYPE_NAME", type.jdbcName())
        .with("COLUMN_SIZE", TypeRows.size(type))
        .with("DECIMAL_DIGITS", TypeRows.scale(type))
        .with("PSEUDO_COLUMN", DatabaseMetaData.bestRowNotPseudo);
  }

  private String keyName() {
    return table.name() + "_pkey";
  }
}
