package io.sluice.driver.sql;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Argument;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.result.ResultColumns;
import io.sluice.driver.session.Session;
import io.sluice.driver.value.JavaTypes;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one SQL text with parameters. */
final class JdbcPreparedStatement extends ParameterSetters {
  private final String sql;
  private final Reply.Shape shape;
  private final @Nullable Argument[] arguments;
  private final List<List<Argument>> batch = new ArrayList<>();

  JdbcPreparedStatement(
      Connection connection, Session session, int fetchSize, String sql, Reply.Shape shape) {
    super(connection, session, fetchSize);
    this.sql = sql;
    this.shape = shape;
    this.arguments = new Argument[shape.parameters().size()];
  }

  @Override
  public void setObject(int position, @Nullable Object value) throws SQLException {
    checkOpen();
    int index = Arguments.index(position, arguments.length, "parameter");
    arguments[index] = null;
    arguments[index] = JavaTypes.argument(StreamContents.of(value), shape.parameters().get(index));
  }

  @Override
  public void clearParameters() throws SQLException {
    checkOpen();
    Arrays.fill(arguments, null);
  }

  @Override
  public boolean execute() throws SQLException {
    return run(sql, boundArguments());
  }

  @Override
  public ResultSet executeQuery() throws SQLException {
    checkOpen();
    if (shape.columns().isEmpty()) {
      throw SqlState.NO_RESULT.exception(
          "The statement was not run, since it gives no rows. Use executeUpdate or execute for it");
    }
    execute();
    return requireResult();
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    execute();
    return requireUpdateCount();
  }

  @Override
  public int executeUpdate() throws SQLException {
    return saturate(executeLargeUpdate());
  }

  @Override
  public void addBatch() throws SQLException {
    batch.add(boundArguments());
  }

  @Override
  public void clearBatch() throws SQLException {
    checkOpen();
    batch.clear();
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    Request.ExecuteBatch request = new Request.ExecuteBatch(sql, List.copyOf(batch));
    clearBatch();
    if (request.argumentLists().isEmpty()) {
      return new long[0];
    }
    try {
      Reply reply = begin().start(request, timeoutMillis());
      return Session.expect(reply, Reply.Counts.class).counts().stream()
          .mapToLong(Long::longValue)
          .toArray();
    } catch (SQLTimeoutException e) {
      throw e;
    } catch (SQLException e) {
      throw new BatchUpdateException(e.getMessage(), e.getSQLState(), 0, new long[0], e);
    }
  }

  @Override
  public @Nullable ResultSetMetaData getMetaData() throws SQLException {
    checkOpen();
    return shape.columns().isEmpty() ? null : new ResultColumns(shape.columns(), shape.tables());
  }

  @Override
  public ParameterMetaData getParameterMetaData() throws SQLException {
    checkOpen();
    return new ParameterTypes(shape.parameters());
  }

  @Override
  public boolean execute(String otherSql) throws SQLException {
    throw takesNoSql();
  }

  @Override
  public void addBatch(String otherSql) throws SQLException {
    throw takesNoSql();
  }

  private List<Argument> boundArguments() throws SQLException {
    checkOpen();
    List<Argument> bound = new ArrayList<>(arguments.length);
    for (Argument argument : arguments) {
      if (argument == null) {
        throw SqlState.PARAMETER_MISSING.exception(
            "Parameter " + (bound.size() + 1) + " has no value. Set it, or call setNull");
      }
      bound.add(argument);
    }
    return bound;
  }

  private static SQLException takesNoSql() {
    return SqlState.INVALID_ARGUMENT.exception(
        "A PreparedStatement runs only its own SQL. Call the method that takes no text");
  }
}
