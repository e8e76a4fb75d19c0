package io.sluice.engine.local;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Outcome;
import io.sluice.engine.catalog.CatalogEditor;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Optional;

/** Runs the statements that change the catalog. Each commits an open transaction first. */
final class DefinitionStatements {
  private final EngineParts parts;
  private final CatalogEditor catalog;
  private final Transaction transaction;
  private final TableDefinitions tables;

  DefinitionStatements(EngineParts parts, Transaction transaction, Writes writes) {
    this.parts = parts;
    this.catalog = parts.catalog;
    this.transaction = transaction;
    this.tables = new TableDefinitions(parts, transaction, writes);
  }

  Outcome run(Statement statement) {
    if (statement instanceof Statement.CreateStoredTable table) {
      transaction.commit();
      return tables.create(table);
    }
    Runnable edit = editOf(statement);
    transaction.commit();
    Optional<SluiceException> lagging;
    try {
      edit.run();
    } finally {
      lagging = parts.clusterQueries.settle();
    }
    if (lagging.isPresent()) {
      throw lagging.get();
    }
    return new Outcome.UpdateCount(0, startWarnings(statement));
  }

  private Runnable editOf(Statement statement) {
    if (statement instanceof Statement.Create create) {
      return () -> catalog.create(create);
    }
    if (statement instanceof Statement.AlterTable alter) {
      return () -> tables.alter(alter);
    }
    if (statement instanceof Statement.Alter alter) {
      return () -> catalog.alter(alter);
    }
    if (statement instanceof Statement.Drop drop) {
      return () -> tables.drop(drop);
    }
    if (statement instanceof Statement.PauseQuery pause) {
      return () -> catalog.pause(pause);
    }
    if (statement instanceof Statement.ResumeQuery resume) {
      return () -> catalog.resume(resume);
    }
    throw new SluiceException(
        ErrorCode.INVALID_QUERY, "A statement that gives rows cannot be part of a batch");
  }

  private List<String> startWarnings(Statement statement) {
    if (statement instanceof Statement.Create create) {
      List<String> warnings =
          parts.durables.startWarnings(new ObjectName(create.kind(), create.name()));
      return warnings.isEmpty() && create instanceof Statement.CreateQuery
          ? parts.clusterQueries.startWarnings(create.name())
          : warnings;
    }
    return statement instanceof Statement.ResumeQuery resume
        ? parts.clusterQueries.startWarnings(resume.query())
        : List.of();
  }
}
