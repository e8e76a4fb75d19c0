package io.sluice.driver.frame;

/** Where a column of a result comes from. */
public record TableName(String schema, String table) {
  /** That of a computed column, in JDBC's spelling. */
  public static final TableName NONE = new TableName("", "");
}
