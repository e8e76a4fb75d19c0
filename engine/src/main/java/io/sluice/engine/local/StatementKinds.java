package io.sluice.engine.local;

import io.sluice.engine.api.StatementKind;
import io.sluice.planner.statement.Statement;

/** Sorts statements into their kinds. */
final class StatementKinds {
  private StatementKinds() {}

  static StatementKind of(Statement statement) {
    if (statement instanceof Statement.Write
        || statement instanceof Statement.Truncate
        || statement instanceof Statement.Advance
        || statement instanceof Statement.AdvanceClock
        || (statement instanceof Statement.Query query && query.forUpdate())) {
      return StatementKind.WRITE;
    }
    if (statement instanceof Statement.Acknowledge) {
      return StatementKind.ACKNOWLEDGE;
    }
    if (statement instanceof Statement.Begin) {
      return StatementKind.BEGIN;
    }
    if (statement instanceof Statement.Commit) {
      return StatementKind.COMMIT;
    }
    if (statement instanceof Statement.Rollback) {
      return StatementKind.ROLLBACK;
    }
    if (statement instanceof Statement.CancelQuery || statement instanceof Statement.BackUp) {
      return StatementKind.ADMINISTRATION;
    }
    return reads(statement) ? StatementKind.READ : StatementKind.DEFINITION;
  }

  private static boolean reads(Statement statement) {
    return statement instanceof Statement.Query
        || statement instanceof Statement.Explain
        || statement instanceof Statement.ExplainCreate
        || statement instanceof Statement.ExplainQuery
        || statement instanceof Statement.ExplainWrite
        || statement instanceof Statement.Show
        || statement instanceof Statement.ShowCreate
        || statement instanceof Statement.ShowQueries
        || statement instanceof Statement.Describe;
  }
}
