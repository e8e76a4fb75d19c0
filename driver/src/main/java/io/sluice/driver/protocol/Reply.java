package io.sluice.driver.protocol;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.TableName;
import io.sluice.driver.frame.ValueType;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer to a {@link Call}. */
public sealed interface Reply {
  /** The call is still running: send it again to go on waiting. */
  record Pending() implements Reply {}

  record Failure(String sqlState, String message) implements Reply {
    public Failure(SqlState state, String message) {
      this(state.code(), message);
    }

    public static Failure timeout(long millis) {
      return new Failure(
          SqlState.TIMEOUT,
          "The statement was stopped at its query timeout of " + millis / 1000 + " s");
    }

    public static Failure of(SQLException thrown) {
      return new Failure(String.valueOf(thrown.getSQLState()), String.valueOf(thrown.getMessage()));
    }

    public boolean has(SqlState state) {
      return sqlState.equals(state.code());
    }

    public SQLException toException() {
      return SqlState.exception(sqlState, message, null);
    }
  }

  /**
   * The gateway does not know the call's connection or statement, and has not run this copy of the
   * call. A call with no context gets just the failure.
   */
  record Forgotten(Failure failure) implements Reply {}

  /** What a statement takes and gives. One without columns gives an update count. */
  record Shape(List<ValueType> parameters, List<NamedType> columns, List<TableName> tables)
      implements Reply {}

  /** Also tells whether the connection now has something to commit or roll back. */
  record Counts(List<Long> counts, List<String> warnings, boolean inTransaction) implements Reply {
    public Counts(List<Long> counts) {
      this(counts, List.of(), false);
    }
  }

  /**
   * The statement has a result to fetch.
   *
   * @param continuous whether it follows streams, rather than ending by itself
   * @param tables one for each column of a SELECT, and otherwise none
   * @param whole what the first fetch would give, if that is the last page and was ready
   * @param start where it begins, if it can be resumed
   * @param inTransaction as for {@link Counts}, since SELECT FOR UPDATE begins one
   */
  record Opened(
      List<NamedType> columns,
      boolean continuous,
      List<TableName> tables,
      @Nullable Page whole,
      @Nullable ResumePoint start,
      boolean inTransaction)
      implements Reply {
    public Opened(List<NamedType> columns, boolean continuous, List<TableName> tables) {
      this(columns, continuous, tables, null, null, false);
    }

    public Opened with(Page page) {
      return new Opened(columns, continuous, tables, page, start, inTransaction);
    }
  }

  /**
   * The rows and warnings from the offsets that were asked for.
   *
   * @param midUpdate whether later rows may belong to the update of the last row so far
   * @param warningsLeftOut how many the gateway has had no room for since the result was opened
   * @param last whether no row will follow these
   * @param failure what the reader is to be told after the last row, in place of a clean end
   * @param position in a result that can be resumed, where that would go on after this page
   */
  record Page(
      List<NamedType> columns,
      List<Frame> frames,
      boolean midUpdate,
      List<String> warnings,
      long warningsLeftOut,
      boolean last,
      @Nullable Failure failure,
      long position)
      implements Reply {
    /** The page says nothing new about the position. */
    public static final long NO_POSITION = -1;

    public Page(
        List<NamedType> columns,
        List<Frame> frames,
        boolean midUpdate,
        List<String> warnings,
        long warningsLeftOut,
        boolean last,
        @Nullable Failure failure) {
      this(columns, frames, midUpdate, warnings, warningsLeftOut, last, failure, NO_POSITION);
    }

    /** The same rows, with more to follow. */
    public Page unfinished() {
      return new Page(columns, frames, midUpdate, warnings, warningsLeftOut, false, null, position);
    }
  }
}
