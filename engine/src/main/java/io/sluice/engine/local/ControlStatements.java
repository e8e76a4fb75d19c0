package io.sluice.engine.local;

import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.catalog.CatalogEditor;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.query.Queries;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import java.util.List;

/** Runs the statements that give no rows and need no plan. */
final class ControlStatements {
  private static final Outcome DONE = new Outcome.UpdateCount(0);

  private final EngineParts parts;
  private final CatalogEditor catalog;
  private final Caller caller;
  private final Transaction transaction;
  private final StreamWriter writer;
  private final Writes writes;

  ControlStatements(
      EngineParts parts,
      Caller caller,
      Transaction transaction,
      StreamWriter writer,
      Writes writes) {
    this.parts = parts;
    this.catalog = parts.catalog;
    this.caller = caller;
    this.transaction = transaction;
    this.writer = writer;
    this.writes = writes;
  }

  Outcome run(Statement statement, List<Constant> parameters) {
    if (statement instanceof Statement.Advance advance) {
      writer.advance(advance, parameters, catalog.current());
    } else if (statement instanceof Statement.Acknowledge acknowledge) {
      transaction.acknowledge(
          parts.subscriptions.acknowledgement(
              catalog
                  .current()
                  .require(new ObjectName(ObjectKind.SUBSCRIPTION, acknowledge.subscription())),
              parts.planner.value(acknowledge.position(), parameters)));
    } else if (statement instanceof Statement.Truncate truncate) {
      writes.truncate(truncate, catalog.current());
    } else if (statement instanceof Statement.Begin) {
      transaction.begin();
    } else if (statement instanceof Statement.Commit) {
      transaction.commit();
    } else if (statement instanceof Statement.Rollback) {
      transaction.rollback();
    } else if (statement instanceof Statement.AdvanceClock advance) {
      parts.clock.advance(advance, parameters);
    } else if (statement instanceof Statement.BackUp backup) {
      parts.backUp(backup.directory());
    } else if (statement instanceof Statement.CancelQuery cancel) {
      if (parts.clusterQueries.list().stream()
          .anyMatch(query -> query.id().equalsIgnoreCase(cancel.id()))) {
        throw Queries.notAClients(cancel.id(), caller);
      }
      parts.queries.cancel(cancel.id(), caller);
    } else {
      return new DefinitionStatements(parts, transaction, writes).run(statement);
    }
    return DONE;
  }
}
