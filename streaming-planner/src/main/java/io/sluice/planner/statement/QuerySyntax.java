package io.sluice.planner.statement;

import org.apache.calcite.sql.SqlNode;

/**
 * A parsed query. Planning works on a copy of the tree, so it can be planned many times.
 *
 * @param continuous whether any of its SELECTs says STREAM
 */
public record QuerySyntax(SqlNode tree, String text, boolean continuous, int parameterCount) {}
