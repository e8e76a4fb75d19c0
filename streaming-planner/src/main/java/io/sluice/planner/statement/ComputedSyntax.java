package io.sluice.planner.statement;

import org.apache.calcite.sql.SqlNode;

/**
 * A parsed {@code name AS expression} among the columns of a stream.
 *
 * @param position its place among all the columns that are written, from 0
 * @param text that of the expression
 */
public record ComputedSyntax(String name, int position, SqlNode expression, String text) {
  public ComputedSyntax at(int newPosition) {
    return new ComputedSyntax(name, newPosition, expression, text);
  }
}
