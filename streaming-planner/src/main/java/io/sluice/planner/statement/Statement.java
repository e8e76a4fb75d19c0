package io.sluice.planner.statement;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.TableSchema;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** One parsed statement. Options are in written order; a list of names is a qualified name. */
public sealed interface Statement {
  /** The schema of all that users create. */
  String USER_SCHEMA = "public";

  /** How many {@code ?} it has. */
  default int parameterCount() {
    return 0;
  }

  /** What a CREATE does when the name is taken. */
  enum OnConflict {
    FAIL,
    REPLACE,
    KEEP
  }

  /** Any CREATE. */
  sealed interface Create extends Statement {
    ObjectKind kind();

    String name();

    OnConflict onConflict();
  }

  record CreateStream(
      String name,
      OnConflict onConflict,
      List<Field> columns,
      List<ComputedSyntax> computed,
      List<Map.Entry<String, String>> options)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.STREAM;
    }
  }

  record CreateDerivedStream(
      String name,
      OnConflict onConflict,
      List<Map.Entry<String, String>> options,
      QuerySyntax query)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.STREAM;
    }
  }

  record CreateTable(
      String name,
      OnConflict onConflict,
      List<Field> columns,
      List<Map.Entry<String, String>> options)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.TABLE;
    }
  }

  /**
   * A CREATE TABLE with no WITH.
   *
   * @param schema with a query it may have no columns, and then its key is as it was written
   * @param query gives the first rows
   */
  record CreateStoredTable(
      String name, OnConflict onConflict, TableSchema schema, @Nullable QuerySyntax query)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.TABLE;
    }
  }

  record CreateSubscription(
      String name,
      OnConflict onConflict,
      List<Map.Entry<String, String>> options,
      QuerySyntax query)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.SUBSCRIPTION;
    }
  }

  record CreateView(
      String name,
      OnConflict onConflict,
      List<Map.Entry<String, String>> options,
      QuerySyntax query)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.VIEW;
    }
  }

  /** With no columns named, it has those of its query. */
  record CreatePlainView(
      String name, OnConflict onConflict, List<String> columns, QuerySyntax query)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.PLAIN_VIEW;
    }
  }

  record CreateSink(String name, OnConflict onConflict, List<Map.Entry<String, String>> options)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.SINK;
    }
  }

  /** A standing query; with no columns named, its own go to the target as they are. */
  record CreateQuery(
      String name,
      OnConflict onConflict,
      List<Map.Entry<String, String>> options,
      String target,
      List<String> columns,
      QuerySyntax query)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.QUERY;
    }

    public CreateQuery withOptions(List<Map.Entry<String, String>> newOptions) {
      return new CreateQuery(name, onConflict, newOptions, target, columns, query);
    }
  }

  record CreateConnection(
      String name, OnConflict onConflict, List<Map.Entry<String, String>> options)
      implements Create {
    @Override
    public ObjectKind kind() {
      return ObjectKind.CONNECTION;
    }
  }

  record CreateSchema(String name, OnConflict onConflict, Language language, String text)
      implements Create {
    /** The word before SCHEMA. */
    public enum Language {
      PROTOBUF,
      AVRO
    }

    @Override
    public ObjectKind kind() {
      return ObjectKind.SCHEMA;
    }
  }

  /** A stored CREATE that this release cannot parse, with what was stored beside its text. */
  record Unparsed(ObjectKind kind, String name, String text, boolean onCluster, String reason)
      implements Create {
    @Override
    public OnConflict onConflict() {
      return OnConflict.FAIL;
    }
  }

  record Drop(ObjectKind kind, String name, boolean ifExists, boolean cascade)
      implements Statement {}

  /**
   * An ALTER of a stream, a materialized view or a subscription, with the columns that it adds and
   * the keys that it sets.
   */
  record Alter(
      ObjectKind kind,
      String name,
      List<Field> columns,
      List<ComputedSyntax> computed,
      List<Map.Entry<String, String>> options)
      implements Statement {}

  /**
   * An ALTER TABLE ... ADD COLUMN.
   *
   * @param ifExists whether a missing table is no error
   * @param ifNotExists whether columns that the table has already are passed over
   */
  record AlterTable(
      String name, boolean ifExists, List<TableSchema.Column> added, boolean ifNotExists)
      implements Statement {}

  record PauseQuery(String query) implements Statement {}

  record ResumeQuery(String query, List<Map.Entry<String, String>> options) implements Statement {}

  record CancelQuery(String id) implements Statement {}

  /** The directory is as it was written. */
  record BackUp(String directory) implements Statement {}

  record Show(ObjectKind kind) implements Statement {}

  record ShowCreate(ObjectKind kind, String name) implements Statement {}

  record ShowQueries() implements Statement {}

  record Describe(List<String> stream) implements Statement {}

  /** An EXPLAIN QUERY, of a standing query that exists. */
  record ExplainQuery(String query) implements Statement {}

  /** An EXPLAIN CREATE QUERY, which creates nothing. */
  record ExplainCreate(CreateQuery create) implements Statement {}

  record Explain(QuerySyntax query) implements Statement {
    @Override
    public int parameterCount() {
      return query.parameterCount();
    }
  }

  record Query(QuerySyntax query, boolean forUpdate) implements Statement {
    @Override
    public int parameterCount() {
      return query.parameterCount();
    }
  }

  record ExplainWrite(Write write) implements Statement {
    @Override
    public int parameterCount() {
      return write.parameterCount();
    }
  }

  /** An INSERT, UPDATE, DELETE or MERGE. A value may be a call of DEFAULT. */
  sealed interface Write extends Statement {
    /** The name of the table or stream that it writes to. */
    List<String> into();
  }

  /** The table of an UPDATE, DELETE or MERGE. */
  record Target(SqlIdentifier table, @Nullable SqlIdentifier alias) {}

  record Assignment(SqlIdentifier column, SqlNode value) {}

  record InsertSelect(List<String> into, List<String> columns, QuerySyntax query) implements Write {
    @Override
    public int parameterCount() {
      return query.parameterCount();
    }
  }

  record Update(
      Target target, List<Assignment> assignments, @Nullable SqlNode where, int parameterCount)
      implements Write {
    @Override
    public List<String> into() {
      return target.table().names;
    }
  }

  record Delete(Target target, @Nullable SqlNode where, int parameterCount) implements Write {
    @Override
    public List<String> into() {
      return target.table().names;
    }
  }

  record Merge(
      Target target, SqlNode source, SqlNode on, List<MergeClause> clauses, int parameterCount)
      implements Write {
    @Override
    public List<String> into() {
      return target.table().names;
    }
  }

  /** A WHEN of a MERGE. */
  sealed interface MergeClause {
    /** What follows AND. */
    @Nullable SqlNode condition();

    record ThenUpdate(@Nullable SqlNode condition, List<Assignment> assignments)
        implements MergeClause {}

    record ThenDelete(@Nullable SqlNode condition) implements MergeClause {}

    /** DEFAULT VALUES has no values. */
    record ThenInsert(@Nullable SqlNode condition, List<String> columns, SqlNodeList values)
        implements MergeClause {}
  }

  record Truncate(List<String> table) implements Statement {}

  record Begin() implements Statement {}

  record Commit() implements Statement {}

  record Rollback() implements Statement {}

  record Acknowledge(String subscription, SqlNode position, int parameterCount)
      implements Statement {}

  /** An ADVANCE CLOCK, BY an interval if it is relative, or else TO a time. */
  record AdvanceClock(SqlNode value, boolean relative, int parameterCount) implements Statement {}

  /** An INSERT of VALUES; with no columns named, it takes all. DEFAULT VALUES is one empty row. */
  record Insert(List<String> into, List<String> columns, List<SqlNodeList> rows, int parameterCount)
      implements Write {}

  /** An ADVANCE STREAM; with no time, it goes to the end. */
  record Advance(List<String> stream, @Nullable SqlNode time, int parameterCount)
      implements Statement {}

  /** The bare name of an object in the users' schema. */
  static String ownName(SqlIdentifier name) {
    if (name.isSimple()) {
      return name.getSimple();
    }
    if (name.names.size() == 2
        && !name.isStar()
        && name.names.get(0).equalsIgnoreCase(USER_SCHEMA)) {
      return name.names.get(1);
    }
    throw SqlText.error(
        ErrorCode.INVALID_DEFINITION,
        name.getParserPosition(),
        "'"
            + name
            + "' is not in the schema "
            + USER_SCHEMA
            + ", the only one that can be changed");
  }
}
