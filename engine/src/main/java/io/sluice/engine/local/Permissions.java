package io.sluice.engine.local;

import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Role;
import io.sluice.planner.statement.Statement;

/** Which role each statement takes. */
final class Permissions {
  private Permissions() {}

  static void check(Caller caller, Statement statement) {
    if (statement instanceof Statement.Write
        || statement instanceof Statement.Truncate
        || statement instanceof Statement.Advance
        || (statement instanceof Statement.Query query && query.forUpdate())) {
      checkWrite(caller);
    } else if (statement instanceof Statement.Acknowledge) {
      caller.require(
          Role.WRITER, "acknowledge, which takes rows from all readers of a subscription");
    } else if (statement instanceof Statement.ExplainQuery) {
      caller.require(Role.ADMIN, "see what a standing query selects");
    } else if (!isForAll(statement)) {
      caller.require(
          Role.ADMIN,
          statement instanceof Statement.BackUp
              ? "make a backup"
              : "create, change or drop anything");
    }
  }

  static void checkWrite(Caller caller) {
    caller.require(Role.WRITER, "write to a stream or a table");
  }

  /** Whose query may be cancelled is checked when it has been found. */
  private static boolean isForAll(Statement statement) {
    return statement instanceof Statement.Query
        || statement instanceof Statement.Begin
        || statement instanceof Statement.Commit
        || statement instanceof Statement.Rollback
        || statement instanceof Statement.Explain
        || statement instanceof Statement.ExplainWrite
        || statement instanceof Statement.ExplainCreate
        || statement instanceof Statement.Show
        || statement instanceof Statement.ShowCreate
        || statement instanceof Statement.ShowQueries
        || statement instanceof Statement.Describe
        || statement instanceof Statement.CancelQuery;
  }
}
