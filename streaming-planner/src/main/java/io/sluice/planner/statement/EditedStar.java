package io.sluice.planner.statement;

import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;

/** The syntax of {@code * EXCEPT (name, ...) REPLACE (value AS name, ...)}. */
public final class EditedStar {
  /** Its operands are the star, the list of names, and the list of values with their aliases. */
  public static final SqlOperator OPERATOR = new SqlSpecialOperator("EDITED STAR", SqlKind.OTHER);

  private EditedStar() {}
}
