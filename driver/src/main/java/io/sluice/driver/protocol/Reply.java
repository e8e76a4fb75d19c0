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

    public SQLException toException() {
      return SqlState.exception(sqlState, message, null);
    }
  }

  /** What a statement takes and gives. One without columns gives an update count. */
  record Shape(List<ValueType> parameters, List<NamedType> columns, List<TableName> tables)
      implements Reply {}

  record Counts(List<Long> counts, List<String> warnings) implements Reply {
    public Counts(List<Long> counts) {
      this(counts, List.of());
    }
  }

  /**
   * The statement has a result to fetch.
   *
   * @param continuous whether it follows streams, rather than ending by itself
   * @param tables one for each column of a SELECT, and otherwise none
   * @param whole what the first fetch would give, if that is the last page and was ready
   */
  record Opened(
      List<NamedType> columns, boolean continuous, List<TableName> tables, @Nullable Page whole)
      implements Reply {
    public Opened(List<NamedType> columns, boolean continuous, List<TableName> tables) {
      this(columns, continuous, tables, null);
    }

    public Opened with(Page page) {
      return new Opened(columns, continuous, tables, page);
    }
  }

  /**
   * The rows and warnings from the offsets that were asked for.
   *
   * @param midUpdate whether later rows may belong to the update of the last row so far
   * @param warningsLeftOut how many the gateway has had no room for since the result was opened
   * @param last whether no row will follow these
   * @param failure what the reader is to be told after the last row, in place of a clean end
   */
  record Page(
      List<NamedType> columns,
      List<Frame> frames,
      boolean midUpdate,
      List<String> warnings,
      long warningsLeftOut,
      boolean last,
      @Nullable Failure failure)
      implements Reply {}
}
