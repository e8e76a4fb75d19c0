package io.sluice.planner.analysis;

import java.util.List;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * A rewritten query, and the names of its columns.
 *
 * @param schemaless the stream whose fields it also gives, as hidden columns
 */
record Rewritten(SqlNode node, List<String> names, @Nullable StreamTable schemaless) {
  Rewritten(SqlNode node, List<String> names) {
    this(node, names, null);
  }

  Rewritten as(SqlNode wrapped) {
    return new Rewritten(wrapped, names, schemaless);
  }
}
